"""The links and joints of a robot with some measurements. Its zero pose is its stance."""

import cmath
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from quadruped.new_robot.measurements import Measurements
from quadruped.robot.geometry import X, Y, Z

ROWS = {2: ("front", "rear"), 3: ("front", "middle", "rear"), 4: ("front", "second", "third", "rear")}
SIDES = {"left": 1.0, "right": -1.0}
SERVO_DENSITY_KG_M3 = 1800.0
# Lengths are in leg lengths.
MOST_SERVO_SIDE = 0.2
LIMB_THICKNESS = 0.075
FOOT_RADIUS = 0.06
COXA = 0.22  # the short first limb of a leg with three joints
LIMBS_SHARE = 0.15  # of the mass that is not servos
UPRIGHT_BEND_RAD = 1.4  # of the knee
SLANT_RAD = 0.95  # of a sprawling shank below the level, if it has to lift the foot by itself
STEEP_RAD = 1.35  # if not
FAN_RAD = 0.5  # of the front and rear sprawling legs, if there are others between them
LEAST_HEIGHT = 0.45  # of a sprawling robot's hips


class Block(NamedTuple):
    """A box, or a ball if its three sides are one number. Its mass is spread evenly."""

    centre_m: np.ndarray
    sides_m: np.ndarray | float
    material: str
    mass_kg: float = 0.0


@dataclass(frozen=True)
class Link:
    name: str
    drawn: Sequence[Block]
    solid: Sequence[Block]

    @property
    def mass_kg(self) -> float:
        return sum(block.mass_kg for block in self.drawn)

    @property
    def centre_m(self) -> np.ndarray:
        return np.asarray(sum(block.mass_kg * block.centre_m for block in self.drawn) / self.mass_kg)

    @property
    def inertia(self) -> np.ndarray:
        """About its centre. A ball counts as its box, and has no mass."""
        spread = np.zeros((3, 3))
        for block in self.drawn:
            offset_m = block.centre_m - self.centre_m
            spread += block.mass_kg * (np.eye(3) * np.square(block.sides_m) / 12 + np.outer(offset_m, offset_m))
        return np.asarray(np.trace(spread) * np.eye(3) - spread)


class Hinge(NamedTuple):
    name: str
    parent: str
    child: Link
    origin_m: np.ndarray
    rpy_rad: np.ndarray
    axis: np.ndarray
    limits_rad: tuple[float, float]


class Limb(NamedTuple):
    """On the left side. The right is its mirror image."""

    joint: str
    link: str
    axis: np.ndarray
    rest_rad: float  # how far it is turned about that axis in the stance
    limits_rad: tuple[float, float]  # from there
    direction: np.ndarray  # in its own frame
    length_m: float


def trunk_of(robot: Measurements) -> Link:
    body_m = np.array(robot.body_m)
    frame_kg = (1 - LIMBS_SHARE) * (robot.mass_kg - robot.servos_kg)
    side_m = _servo_side_m(robot)
    plate_m = body_m * (1, 1, 0.1)
    plates = [Block(0.45 * up * body_m * Z, plate_m, "shell", 0.1 * frame_kg) for up in (1, -1)]
    core = Block(np.zeros(3), body_m * (0.9, 0.8, 0.8), "frame", 0.8 * frame_kg)
    face = Block(0.47 * body_m * X, body_m * (0.08, 0.4, 0.6), "servo")
    eye_m = min(0.2 * body_m[2], 0.08 * body_m[1])
    eyes = [Block(body_m * (0.51, 0.11 * sign, 0), float(eye_m), "lens") for sign in SIDES.values()]
    servos = [
        Block(hip_m - np.sign(hip_m[1]) * 0.5 * side_m * Y, np.full(3, side_m), "servo", robot.servo.mass_kg)
        for _, hip_m, _ in _hips(robot)
    ]
    return Link("trunk", [core, *plates, face, *eyes, *servos], [Block(np.zeros(3), body_m, "")])


def hinges_of(robot: Measurements) -> Iterator[Hinge]:
    """Leg by leg, from the hip outwards."""
    for leg, hip_m, frontness in _hips(robot):
        limbs = _upright_limbs(robot) if robot.kind == "upright" else _sprawling_limbs(robot, frontness)
        point = np.array([1.0, np.sign(hip_m[1]), 1.0])  # the mirror, for points
        turn = point * np.sign(hip_m[1])  # and for axes
        parent, origin_m = "trunk", hip_m
        for limb in limbs:
            link = _limb_link(robot, f"{leg}_{limb.link}", limb.direction * point, limb.length_m, limb is limbs[-1])
            axis = limb.axis * turn
            yield Hinge(f"{leg}_{limb.joint}", parent, link, origin_m, limb.rest_rad * axis, axis, limb.limits_rad)
            parent, origin_m = link.name, limb.length_m * limb.direction * point


def _servo_side_m(robot: Measurements) -> float:
    """Of the cube that stands for a servo."""
    return float(min(np.cbrt(robot.servo.mass_kg / SERVO_DENSITY_KG_M3), MOST_SERVO_SIDE * robot.leg_m))


def _hips(robot: Measurements) -> Iterator[tuple[str, np.ndarray, float]]:
    """Each leg's name, its place beside the body's lower edge, and from 1 to -1 how near the front that is."""
    length_m, width_m, height_m = robot.body_m
    side_m = _servo_side_m(robot)
    rows = ROWS[robot.legs // 2]
    for row, frontness in zip(rows, np.linspace(1, -1, len(rows)).tolist()):
        for side, sign in SIDES.items():
            hip_m = [
                frontness * (length_m - side_m) / 2,
                sign * (width_m + 1.2 * side_m) / 2,
                min(0, (side_m - height_m) / 2),
            ]
            yield f"{row}_{side}", np.array(hip_m), frontness


def _upright_limbs(robot: Measurements) -> list[Limb]:
    """The knee is behind. Its servo draws the centre of mass back, and the foot goes back as far."""
    bend_rad = UPRIGHT_BEND_RAD
    foot_m = robot.thigh_m + robot.shank_m * cmath.exp(1j * bend_rad)  # along the thigh, and ahead of it
    knees_share = (
        robot.legs * robot.servo.mass_kg + LIMBS_SHARE / 2 * (robot.mass_kg - robot.servos_kg)
    ) / robot.mass_kg
    lean_rad = cmath.phase(foot_m - knees_share * robot.thigh_m)
    roll = Limb("roll", "shoulder", X, 0.0, (-0.6, 0.6), Y, COXA * robot.leg_m)
    hip = Limb("hip", "thigh", Y, lean_rad, (-1.2, 1.2), -Z, robot.thigh_m)
    knee = Limb("knee", "shank", Y, -bend_rad, (-1.1, 1.2), -Z, robot.shank_m)
    return [roll, hip, knee][-robot.joints :]


def _sprawling_limbs(robot: Measurements, frontness: float) -> list[Limb]:
    fan_rad = -FAN_RAD * frontness * (robot.legs > 4)
    if robot.joints == 2:
        return [
            Limb("swing", "thigh", Z, fan_rad, (-0.9, 0.9), Y, robot.thigh_m),
            Limb("lift", "shank", X, -SLANT_RAD, (-0.5, 0.9), Y, robot.shank_m),
        ]
    # The thigh is level, unless the shank is too short to hold the body up.
    missing_m = max(0.0, LEAST_HEIGHT * robot.leg_m - robot.shank_m * math.sin(STEEP_RAD))
    droop_rad = math.asin(missing_m / robot.thigh_m)
    return [
        Limb("swing", "hip", Z, fan_rad, (-0.9, 0.9), Y, COXA * robot.leg_m),
        Limb("lift", "thigh", X, -droop_rad, (-1.0, 1.2), Y, robot.thigh_m),
        Limb("knee", "shank", X, droop_rad - STEEP_RAD, (-0.9, 1.0), Y, robot.shank_m),
    ]


def _limb_link(robot: Measurements, name: str, direction: np.ndarray, length_m: float, is_last: bool) -> Link:
    """A bar that ends in a foot, or in the servo of the next joint."""
    foot_m = min(FOOT_RADIUS * robot.leg_m, length_m / 4)
    bar_m = length_m - foot_m * is_last
    all_limbs_m = robot.legs * robot.leg_m * (1 + COXA * (robot.joints - 2))
    mass_kg = LIMBS_SHARE * (robot.mass_kg - robot.servos_kg) * length_m / all_limbs_m
    thickness_m = min(LIMB_THICKNESS * robot.leg_m, 1.25 * foot_m) if is_last else LIMB_THICKNESS * robot.leg_m
    bar = Block(
        bar_m / 2 * direction, np.where(direction, bar_m, thickness_m), "shell" if is_last else "frame", mass_kg
    )
    if is_last:
        foot = Block(bar_m * direction, foot_m, "rubber")
        return Link(name, [bar, foot], [bar, foot])
    side_m = min(_servo_side_m(robot), length_m)
    servo = Block((length_m - 0.3 * side_m) * direction, np.full(3, side_m), "servo", robot.servo.mass_kg)
    return Link(name, [bar, servo], [bar])
