"""The limbs of one leg of a robot with some measurements, in its stance."""

import cmath
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from quadruped.errors import InputError
from quadruped.new_robot.measurements import Measurements
from quadruped.robot.geometry import X, Y, Z

FOOT_RADIUS = 0.06  # leg lengths
LIMBS_SHARE = 0.15  # of the mass that is not servos
UPRIGHT_BEND_RAD = 1.4  # of the knee
SLANT_RAD = 0.95  # of a sprawling shank below the level, if it has to lift the foot by itself
STEEP_RAD = 1.35  # if not
FAN_RAD = 0.5  # of the front and rear sprawling legs, if there are others between them
LEAST_HEIGHT = 0.45  # of a sprawling robot's hips, in leg lengths
# Between these, a leg still has room to step.
BENDS_RAD = (0.85, 2.1)
SLANTS_RAD = (0.45, 1.2)
DROOPS_RAD = (-0.5, 0.9)


class Limb(NamedTuple):
    """On the left side. The right is its mirror image."""

    joint: str
    link: str
    axis: np.ndarray
    rest_rad: float  # how far it is turned about that axis in the stance
    limits_rad: tuple[float, float]  # from there
    direction: np.ndarray  # in its own frame
    length_m: float


def limbs_of(robot: Measurements, frontness: float) -> list[Limb]:
    """From the hip outwards. `frontness` is 1 for the front legs and -1 for the rear ones."""
    return _upright_limbs(robot, frontness) if robot.kind == "upright" else _sprawling_limbs(robot, frontness)


def foot_radius_m(robot: Measurements) -> float:
    return min(FOOT_RADIUS * robot.leg_m, robot.shank_m / 4)


def _upright_limbs(robot: Measurements, frontness: float) -> list[Limb]:
    is_in_front = frontness >= 0
    is_back = {"back": True, "forward": False, "inward": is_in_front, "outward": not is_in_front}[robot.knees]
    radius_m = foot_radius_m(robot)

    def height_m(bend_rad: float) -> float:
        lean_rad = _lean_rad(robot, bend_rad)
        return (
            robot.thigh_m * math.cos(lean_rad) + (robot.shank_m - radius_m) * math.cos(lean_rad - bend_rad) + radius_m
        )

    bend_rad = _angle_for_height(robot, height_m, BENDS_RAD) if robot.height_m else UPRIGHT_BEND_RAD
    sign = 1.0 if is_back else -1.0
    folded_rad, straightened_rad = -sign * min(1.1, 2.7 - bend_rad), sign * min(1.2, bend_rad - 0.2)
    low_rad, high_rad = sorted(round(limit_rad, 2) for limit_rad in (folded_rad, straightened_rad))
    roll = Limb("roll", "shoulder", X, 0.0, (-0.6, 0.6), Y, robot.offset_m)
    hip = Limb("hip", "thigh", Y, sign * _lean_rad(robot, bend_rad), (-1.2, 1.2), -Z, robot.thigh_m)
    knee = Limb("knee", "shank", Y, -sign * bend_rad, (low_rad, high_rad), -Z, robot.shank_m)
    return [roll, hip, knee][-robot.joints :]


def _lean_rad(robot: Measurements, bend_rad: float) -> float:
    """Of the thigh. Knees that all point one way draw the centre of mass that way, and the feet go as far."""
    foot_m = robot.thigh_m + robot.shank_m * cmath.exp(1j * bend_rad)  # along the thigh, and ahead of it
    knees_kg = robot.legs * robot.servo.mass_kg + LIMBS_SHARE / 2 * (robot.mass_kg - robot.servos_kg)
    is_drawn_off = robot.knees in ("back", "forward")
    return cmath.phase(foot_m - is_drawn_off * knees_kg / robot.mass_kg * robot.thigh_m)


def _sprawling_limbs(robot: Measurements, frontness: float) -> list[Limb]:
    fan_rad = -FAN_RAD * frontness * (robot.legs > 4)
    radius_m = foot_radius_m(robot)

    def shank_height_m(slant_rad: float) -> float:
        return (robot.shank_m - radius_m) * math.sin(slant_rad) + radius_m

    def height_m(droop_rad: float) -> float:
        return robot.thigh_m * math.sin(droop_rad) + shank_height_m(STEEP_RAD)

    if robot.joints == 2:
        slant_rad = _angle_for_height(robot, shank_height_m, SLANTS_RAD) if robot.height_m else SLANT_RAD
        return [
            Limb("swing", "thigh", Z, fan_rad, (-0.9, 0.9), Y, robot.thigh_m),
            Limb("lift", "shank", X, -slant_rad, (-0.5, 0.9), Y, robot.shank_m),
        ]
    # The thigh is level, unless the shank is too short to hold the body up.
    missing_m = max(0.0, LEAST_HEIGHT * robot.leg_m - robot.shank_m * math.sin(STEEP_RAD))
    droop_rad = (
        _angle_for_height(robot, height_m, DROOPS_RAD) if robot.height_m else math.asin(missing_m / robot.thigh_m)
    )
    return [
        Limb("swing", "hip", Z, fan_rad, (-0.9, 0.9), Y, robot.offset_m),
        Limb("lift", "thigh", X, -droop_rad, (-1.0, 1.2), Y, robot.thigh_m),
        Limb("knee", "shank", X, droop_rad - STEEP_RAD, (-0.9, 1.0), Y, robot.shank_m),
    ]


def _angle_for_height(robot: Measurements, height_m: Callable[[float], float], ends_rad: tuple[float, float]) -> float:
    assert robot.height_m
    least_m, most_m = sorted(map(height_m, ends_rad))
    if not least_m <= robot.height_m <= most_m:
        raise InputError(
            f"--height is {robot.height_m:g} m, but such legs have room to step only from {least_m:.3g} to "
            f"{most_m:.3g} m. It is measured from the floor to the hips' axes."
        )
    return float(brentq(lambda angle_rad: height_m(angle_rad) - robot.height_m, *ends_rad))
