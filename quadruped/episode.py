"""One episode's draw from a world."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from quadruped.errors import InputError
from quadruped.physics import layout
from quadruped.physics.interface import Conditions
from quadruped.physics.terrain import ENDLESS_ROWS, HeightMap, Terrain
from quadruped.picture import Picture, resized
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import GRAVITY_M_S2, Robot
from quadruped.robot_files import quantities
from quadruped.robot_files.overrides import by_joint
from quadruped.world import Length, World

# In leg lengths.
TERRAIN_HEIGHT = 0.1
MOST_TERRAIN_HEIGHT = {"obstacle": layout.DEPTH, "picture": 100.0}
PICTURE_LENGTH = 20.0
TERRAIN_SIZES = (layout.BLOCK_SIDE, 10_000.0)
FINEST_CELL = 0.08  # of a height map, which is about as large as a foot
RUN_UP = (0.8, 1.3)  # from the front feet to the first obstacle
RAMP_DEG = 10.0


@dataclass(frozen=True, eq=False)
class Episode:
    """One draw from a World."""

    conditions: Conditions
    latency_s: float
    offsets_rad: np.ndarray
    noise_rad: float
    push_m_s: float
    noise: dict[str, float]
    stuck_joints: list[int]


def joints_named(robot: Robot, pattern: str | None) -> list[int]:
    names = robot.joint_names
    return [names.index(name) for name in by_joint({pattern: True} if pattern else {}, names)]


def draw_episode(world: World, robot: Robot, rng: np.random.Generator) -> Episode:
    def draw(name: str, perfect: float) -> float:
        spread = world.spread(name)
        return float(rng.uniform(*spread)) if spread else perfect

    length_m = robot.leg_length_m
    strengths = np.full(len(robot.joints), draw("strength", 1.0))
    strengths[joints_named(robot, world.weak_joint)] *= draw("weak_strength", 1.0)
    ahead, left = (math.tan(math.radians(draw(name, 0.0))) for name in ("slope_deg", "side_slope_deg"))
    down = GRAVITY_M_S2 / math.hypot(ahead, left, 1.0)
    first_x, first_y = rng.integers(layout.PATTERN_CELLS, size=2).tolist()
    conditions = Conditions(
        friction=draw("friction", robot.friction),
        strengths=tuple(strengths.tolist()),
        spin_up_factor=draw("spin_up", 1.0),
        mass_factor=draw("mass", 1.0),
        payload_kg=draw("payload", 0.0) * robot.mass_kg,
        gravity_m_s2=(-ahead * down, -left * down, -down),
        terrain=draw_terrain(world, robot, (first_x, first_y), rng),
    )
    return Episode(
        conditions=conditions,
        latency_s=draw("latency_s", 0.0),
        offsets_rad=draw("offset_rad", 0.0) * rng.uniform(-1, 1, len(robot.joints)),
        noise_rad=draw("noise_rad", 0.0),
        push_m_s=draw("push", 0.0) * length_m,
        noise={part: float(rng.uniform(*spread)) for part, spread in world.noise.items() if spread},
        stuck_joints=joints_named(robot, world.stuck_joint),
    )


def draw_terrain(world: World, robot: Robot, first_cell: tuple[int, int], rng: np.random.Generator) -> Terrain | None:
    """None for a bare floor. Raises InputError for a length that does not suit this robot."""
    length_m = robot.leg_length_m
    roughness = world.spread("roughness") or (0.0, 0.0)
    bump_height_m = rng.uniform(*roughness) * length_m if any(roughness) else 0.0
    terrain = Terrain(length_m, bump_height_m=bump_height_m, first_cell=first_cell)
    if not world.terrain or world.is_course:
        return terrain if bump_height_m else None

    most = MOST_TERRAIN_HEIGHT["picture" if world.picture else "obstacle"]
    heights = world.terrain_height or (TERRAIN_HEIGHT, TERRAIN_HEIGHT)
    low_m, high_m = (_metres("terrain_height", height, length_m, (0.0, most)) for height in heights)
    if low_m > high_m or (world.picture and low_m != high_m):
        raise InputError(f"Give world.terrain_height as one length{'' if world.picture else ', or as [low, high]'}.")
    size = world.terrain_size
    size_m = None if size is None else _metres("terrain_size", size, length_m, TERRAIN_SIZES)
    if world.picture:
        height_map = _height_map(
            world.picture, world.picture.digest, size_m or PICTURE_LENGTH * length_m, high_m, length_m
        )
        return replace(terrain, height_map=height_map if high_m and height_map.shades.any() else None)

    rise_m = rng.uniform(low_m, high_m)
    if world.terrain == "ramp":
        ramp_rad = math.radians(rng.uniform(*world.ramp_deg or (RAMP_DEG, RAMP_DEG)))
        rise_m = math.sin(ramp_rad) * layout.RAMP_LENGTH * length_m
    rear_m, front_m = _ends_of_feet_m(robot)
    return replace(
        terrain,
        obstacle=world.terrain,
        rise_m=rise_m,
        start_m=front_m + rng.uniform(*RUN_UP) * length_m,
        gap_m=front_m - rear_m + 2 * RUN_UP[1] * length_m,
        block_rows=round(size_m / (layout.BLOCK_SIDE * length_m)) if size_m else ENDLESS_ROWS,
    )


def _metres(name: str, length: Length, leg_length_m: float, limits_legs: tuple[float, float]) -> float:
    metres = float(quantities.length_m(length) if isinstance(length, str) else length * leg_length_m)
    least, most = limits_legs
    if not least * leg_length_m <= metres <= most * leg_length_m:
        raise InputError(
            f"world.{name} is {metres / leg_length_m:.3g} leg lengths, and must be from {least:g} to {most:g}. "
            'A bare number is in leg lengths; for another unit, write it like "15 mm".'
        )
    return metres


@functools.lru_cache(maxsize=8)
def _ends_of_feet_m(robot: Robot) -> tuple[float, float]:
    ahead_m = Kinematics(robot).feet_m(robot.stance_rad)[:, 0]
    return float(ahead_m.min()), float(ahead_m.max())


@functools.lru_cache(maxsize=8)
def _height_map(picture: Picture, digest: str, length_m: float, height_m: float, leg_length_m: float) -> HeightMap:
    """The picture is seen from above, and forward is to its right."""
    shrinkage = max(1.0, FINEST_CELL * leg_length_m * picture.shades.shape[1] / length_m)
    shades = resized(picture.shades[::-1], shrinkage)
    return HeightMap(f"{digest}-{shades.shape}", shades, length_m / (shades.shape[1] - 1), height_m)
