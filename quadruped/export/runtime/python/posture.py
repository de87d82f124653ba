"""The trunk's pose."""

import math

from .common import approached, clamp
from .tables import (
    JOINTS,
    LEAST_STEEP_RAD,
    LEVELLING,
    MOST_POSE_CHANGE,
    MOST_STEEP_RAD,
    POSE_LIMITS,
    POSE_OFFSETS,
    SLOPE_SHARE,
    TILT_SPAN_RAD,
    WALKING_SHARE,
)


class Posture:
    """Of the trunk's rise, roll, pitch and yaw. POSE_LIMITS has the limit to each side of each.

    POSE_OFFSETS has, for each of those and each joint, the factors of the share of that limit and of its square.
    """

    def __init__(self) -> None:
        self.shares = [0.0] * 4  # of the limits, that it has now
        self.slope_rad = [0.0, 0.0]  # the roll and the pitch of the ground

    def steepness(self) -> float:
        return clamp((-self.slope_rad[1] - LEAST_STEEP_RAD) / (MOST_STEEP_RAD - LEAST_STEEP_RAD), 0.0)

    def made(self, axis: int) -> float:
        return self.shares[axis] * POSE_LIMITS[2 * axis + (self.shares[axis] < 0)]

    def level(self, tilt_rad: list[float], amplitude: float, wanted: list[float]) -> None:
        """Take the ground's slope out of the wanted pose. A roll or a pitch that is not a number was not read."""
        for k, angle_rad in enumerate(tilt_rad):
            ground_rad = clamp(angle_rad, -TILT_SPAN_RAD, TILT_SPAN_RAD) - self.made(1 + k)
            self.slope_rad[k] += (ground_rad - self.slope_rad[k]) * SLOPE_SHARE
            if math.isnan(angle_rad):
                self.slope_rad[k] = 0.0
            wanted[1 + k] -= self.slope_rad[k] * (1 - amplitude * (1 - LEVELLING))

    def posed(self, wanted: list[float], amplitude: float, action: list[float]) -> list[float]:
        """Go on towards the wanted pose, and add it to the gait's action. The axes share the legs' reach."""
        limits = [POSE_LIMITS[2 * axis + (value < 0)] for axis, value in enumerate(wanted)]
        aims = [value / limit if limit else 0.0 for value, limit in zip(wanted, limits)]
        excess = max(1.0, sum(abs(aim) for aim in aims) / (1 - amplitude * (1 - WALKING_SHARE)))
        self.shares = [approached(now, aim / excess, MOST_POSE_CHANGE) for aim, now in zip(aims, self.shares)]
        for axis, share in enumerate(self.shares):
            first = (2 * axis + (share < 0)) * 2 * JOINTS
            for j in range(JOINTS if share else 0):
                action[j] += abs(share) * (POSE_OFFSETS[first + j] + abs(share) * POSE_OFFSETS[first + JOINTS + j])
        return [clamp(value) for value in action]
