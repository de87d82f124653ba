"""The links and joints of a robot with some measurements. Its zero pose is its stance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from quadruped.errors import InputError
from quadruped.new_robot.limbs import LIMBS_SHARE, foot_radius_m, limbs_of
from quadruped.new_robot.measurements import Measurements
from quadruped.robot.geometry import X, Y, Z, pose_of, rotation_from_rpy, transformed

ROWS = {2: ("front", "rear"), 3: ("front", "middle", "rear"), 4: ("front", "second", "third", "rear")}
SIDES = {"left": 1.0, "right": -1.0}
SERVO_DENSITY_KG_M3 = 1800.0
# Lengths are in leg lengths.
MOST_SERVO_SIDE = 0.2
LIMB_THICKNESS = 0.075
BALLAST_SHARE = 0.3  # of each side of the body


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
    cores = [core] if robot.centre_of_mass_m is None else [core._replace(mass_kg=0.0), _ballast(robot, core.mass_kg)]
    return Link("trunk", [*cores, *plates, face, *eyes, *servos], [Block(np.zeros(3), body_m, "")])


def _ballast(robot: Measurements, mass_kg: float) -> Block:
    """The battery and the boards, where they put the whole robot's centre of mass as it was measured."""
    assert robot.centre_of_mass_m is not None
    poses = {"trunk": np.eye(4)}
    legs_kg_m = np.zeros(3)
    for hinge in hinges_of(robot):
        poses[hinge.child.name] = pose = poses[hinge.parent] @ pose_of(rotation_from_rpy(hinge.rpy_rad), hinge.origin_m)
        legs_kg_m += hinge.child.mass_kg * transformed(pose, hinge.child.centre_m)
    place_m = (robot.mass_kg * robot.centre_of_mass_m - complex(*legs_kg_m[:2])) / mass_kg
    centre_m, body_m = np.array([place_m.real, place_m.imag, 0.0]), np.array(robot.body_m)
    if (np.abs(centre_m) > body_m / 2).any():
        raise InputError(
            "--centre-of-mass is so far off that the battery would have to be outside the body. It is the whole "
            "robot's, from the body's middle: find it by balancing the robot on a pencil."
        )
    return Block(centre_m, np.minimum(BALLAST_SHARE * body_m, 1.05 * body_m - 2 * np.abs(centre_m)), "servo", mass_kg)


def hinges_of(robot: Measurements) -> Iterator[Hinge]:
    """Leg by leg, from the hip outwards."""
    for leg, hip_m, frontness in _hips(robot):
        limbs = limbs_of(robot, frontness)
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
    along_m, across_m = robot.hips_m or (length_m - side_m, width_m + 1.2 * side_m)
    for row, frontness in zip(rows, np.linspace(1, -1, len(rows)).tolist()):
        for side, sign in SIDES.items():
            hip_m = [frontness * along_m / 2, sign * across_m / 2, min(0, (side_m - height_m) / 2)]
            yield f"{row}_{side}", np.array(hip_m), frontness


def _limb_link(robot: Measurements, name: str, direction: np.ndarray, length_m: float, is_last: bool) -> Link:
    """A bar that ends in a foot, or in the servo of the next joint."""
    foot_m = foot_radius_m(robot)
    bar_m = max(length_m - foot_m * is_last, LIMB_THICKNESS * robot.leg_m / 2)
    all_limbs_m = robot.legs * (robot.leg_m + robot.offset_m)
    mass_kg = LIMBS_SHARE * (robot.mass_kg - robot.servos_kg) * length_m / all_limbs_m
    thickness_m = min(LIMB_THICKNESS * robot.leg_m, 1.25 * foot_m) if is_last else LIMB_THICKNESS * robot.leg_m
    bar = Block(
        bar_m / 2 * direction, np.where(direction, bar_m, thickness_m), "shell" if is_last else "frame", mass_kg
    )
    if is_last:
        foot = Block(bar_m * direction, foot_m, "rubber")
        return Link(name, [bar, foot], [bar, foot])
    side_m = min(_servo_side_m(robot), max(length_m, robot.thigh_m))
    servo = Block((length_m - 0.3 * side_m) * direction, np.full(3, side_m), "servo", robot.servo.mass_kg)
    return Link(name, [bar, servo], [bar])
