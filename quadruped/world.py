"""Imperfect worlds. Each setting is a number, or a [low, high] that every episode draws from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator

from quadruped.errors import InputError
from quadruped.physics.bumps import PATTERN_CELLS, Bumps
from quadruped.physics.interface import Conditions
from quadruped.robot.model import GRAVITY_M_S2, Robot
from quadruped.robot_files.overrides import by_joint
from quadruped.settings import Settings, dotted

Spread = tuple[float, float] | None

WEAK_STRENGTH = (0.1, 0.1)
PUSH_INTERVAL_S = 4.0  # on average
# What `randomize` gives to each setting that is not set: the errors of a carefully built hobby robot.
SENSIBLE_SPREAD = {
    "friction": (0.5, 1.0),
    "mass": (0.9, 1.1),
    "payload": (0.0, 0.15),
    "strength": (0.8, 1.1),
    "spin_up": (0.65, 1.5),
    "latency_s": (0.0, 0.04),
    "offset_rad": (0.0, 0.02),
    "noise_rad": (0.0, 0.02),
    "push": (0.0, 0.5),
    "slope_deg": (-3.0, 3.0),
    "side_slope_deg": (-2.0, 2.0),
    "roughness": (0.0, 0.02),
}


def _both_ends(value: Any) -> Any:
    return value if value is None or isinstance(value, list | tuple) else (value, value)


def _within(least: float, most: float) -> AfterValidator:
    def check(spread: Spread) -> Spread:
        if spread is not None and not least <= spread[0] <= spread[1] <= most:
            raise ValueError(f"give a number, or [low, high], from {least} to {most}")
        return spread

    return AfterValidator(check)


Ends = BeforeValidator(_both_ends)


class World(Settings):
    randomize: bool = False
    friction: Annotated[Spread, Ends, _within(0.01, 2)] = None  # in place of the robot's own
    mass: Annotated[Spread, Ends, _within(0.1, 100)] = None  # times every body's
    payload: Annotated[Spread, Ends, _within(0, 100)] = None  # on the trunk, as a share of the robot's mass
    strength: Annotated[Spread, Ends, _within(0, 10)] = None  # times every servo's torque
    spin_up: Annotated[Spread, Ends, _within(0.25, 10)] = None  # times every servo's spin-up time
    latency_s: Annotated[Spread, Ends, _within(0, 10)] = None  # until a command reaches the servos
    offset_rad: Annotated[Spread, Ends, _within(0, 1)] = None  # the largest error in a servo's zero
    noise_rad: Annotated[Spread, Ends, _within(0, 1)] = None  # the deviation of each angle that is read
    noise: dict[str, Annotated[Spread, Ends, _within(0, 1e6)]] = {}  # by part of the observation, in its own unit
    push: Annotated[Spread, Ends, _within(0, 20)] = None  # leg lengths a second, from any side
    slope_deg: Annotated[Spread, Ends, _within(-45, 45)] = None  # uphill ahead
    side_slope_deg: Annotated[Spread, Ends, _within(-45, 45)] = None  # uphill to the left
    roughness: Annotated[Spread, Ends, _within(0, 0.5)] = None  # the bumps' height, in leg lengths
    weak_joint: str | None = None  # a name or pattern
    weak_strength: Annotated[Spread, Ends, _within(0, 1)] = WEAK_STRENGTH
    stuck_joint: str | None = None  # it stays at the stance

    def spread(self, name: str) -> Spread:
        """The ends between which a setting is drawn, or None where the world is perfect in that."""
        return getattr(self, name) or (SENSIBLE_SPREAD.get(name) if self.randomize else None)

    @property
    def is_rough(self) -> bool:
        return any(self.spread("roughness") or ())

    @property
    def is_even_handed(self) -> bool:
        """Whether it treats left and right alike, on average."""
        return not (self.weak_joint or self.stuck_joint or sum(self.spread("side_slope_deg") or ()))

    def changed(self, settings: Mapping[str, Any]) -> "World":
        """This world, with the settings of a user. Raises InputError if they are refused."""
        if not isinstance(settings, Mapping):
            raise InputError(f"A world is a dict of settings, such as {{'friction': 0.5}}, but it was {settings!r}.")
        world = World.checked(self.model_dump() | dict(settings), "world.")
        if "weak_strength" in settings:
            world._require_weak_joint()
        return world

    def _require_weak_joint(self) -> None:
        if self.weak_strength != WEAK_STRENGTH and not self.weak_joint:
            raise InputError(
                "world.weak_strength is for one joint. Name it with world.weak_joint, or set world.strength."
            )

    def filled_with(self, settings: Mapping[str, Any]) -> "World":
        """This world, with those of the settings in which it is perfect."""
        unset = {name: value for name, value in settings.items() if self.spread(name) is None}
        return World.checked(self.model_dump() | unset, "world.") if unset else self

    def in_words(self) -> str:
        """Its settings, as they are typed. Empty for the perfect world."""
        words = []
        for name, value in dotted(self.model_dump(exclude_defaults=True)).items():
            if isinstance(value, tuple):
                value = f"{value[0]:g}" if value[0] == value[1] else f"[{value[0]:g}, {value[1]:g}]"
            words.append(f"{name}={'true' if value is True else value}")
        return ", ".join(words)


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
    start_x, start_y = rng.integers(PATTERN_CELLS, size=2).tolist()
    conditions = Conditions(
        friction=draw("friction", robot.friction),
        strengths=tuple(strengths.tolist()),
        spin_up_factor=draw("spin_up", 1.0),
        mass_factor=draw("mass", 1.0),
        payload_kg=draw("payload", 0.0) * robot.mass_kg,
        gravity_m_s2=(-ahead * down, -left * down, -down),
        bumps=Bumps(length_m, draw("roughness", 0.0) * length_m, (start_x, start_y)) if world.is_rough else None,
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
