"""What every gait needs. All files here keep to what MicroPython has."""

import math

from .tables import HAS_EASING, HIGH_RAD, LOW_RAD, SERVO_LAG_S, SPEED_RAD_S


def clamp(value: float, low: float = -1.0, high: float = 1.0) -> float:
    """A value that is not a number becomes the middle."""
    return (low + high) / 2 if math.isnan(value) else min(max(value, low), high)


def finite(value: float) -> float:
    return clamp(value, -1e6, 1e6)


def wrapped(angle_rad: float) -> float:
    return (angle_rad + math.pi) % (2 * math.pi) - math.pi


def approached(value: float, aim: float, most: float) -> float:
    return clamp(aim, value - most, value + most)


def in_range(joint: int, angle_rad: float) -> float:
    return clamp(angle_rad, LOW_RAD[joint], HIGH_RAD[joint])


def targets(action: list[float]) -> list[float]:
    return [in_range(j, LOW_RAD[j] + (value + 1) / 2 * (HIGH_RAD[j] - LOW_RAD[j])) for j, value in enumerate(action)]


def ease(joint: int, command_rad: float, target_rad: float, step_s: float) -> float:
    """Move a command toward its target over step_s, as the simulated servos' commands moved."""
    if not HAS_EASING:  # its targets are smooth already
        return target_rad if step_s > 0 else command_rad
    most = SPEED_RAD_S[joint] * step_s
    return command_rad + clamp((target_rad - command_rad) * (1 - math.exp(-step_s / SERVO_LAG_S)), -most, most)
