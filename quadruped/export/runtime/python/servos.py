"""Between the joints' angles and their servos."""

import math

from .common import clamp, in_range
from .tables import CENTRE_DEG, CENTRE_US, DIRECTION, JOINTS, MAX_US, MIN_US, THIGH_SHARES, THIGHS, US_PER_DEG


def from_thigh_rad(joint: int, angles_rad: list[float]) -> float:
    """What the thigh adds to the angle of a knee's servo, where that drives the knee by a rod or a belt."""
    thigh = THIGHS[joint]
    return 0.0 if thigh < 0 else THIGH_SHARES[joint] * (angles_rad[thigh] - math.radians(CENTRE_DEG[thigh]))


def couple(angles_rad: list[float]) -> list[float]:
    """From the joints' angles to those that their servos must make. They differ only for such a knee."""
    return [angles_rad[j] + from_thigh_rad(j, angles_rad) for j in range(JOINTS)]


def uncouple(angles_rad: list[float]) -> list[float]:
    joints_rad = list(angles_rad)
    for j in range(JOINTS):
        joints_rad[j] -= from_thigh_rad(j, joints_rad)
    return joints_rad


def pulse_us(joint: int, angle_rad: float) -> float:
    """It is never past the servo's safe ends."""
    from_centre_deg = math.degrees(in_range(joint, angle_rad) if THIGHS[joint] < 0 else angle_rad) - CENTRE_DEG[joint]
    wanted_us = CENTRE_US[joint] + DIRECTION[joint] * US_PER_DEG[joint] * from_centre_deg
    return clamp(wanted_us, MIN_US[joint], MAX_US[joint])


def to_servo(joint: int, angle_rad: float) -> float:
    """For a servo that takes an angle: that from the middle of its travel, where a pulse would be 1500 us."""
    return math.radians((pulse_us(joint, angle_rad) - 1500) / US_PER_DEG[joint])


def from_servo(joint: int, servo_rad: float) -> float:
    from_centre_deg = math.degrees(servo_rad) + (1500 - CENTRE_US[joint]) / US_PER_DEG[joint]
    return math.radians(CENTRE_DEG[joint] + DIRECTION[joint] * from_centre_deg)
