"""What a gait reads of an IMU, and the hold on heading that it makes of it."""

import math
from collections.abc import Mapping

import numpy as np

from ..cycle import NO_HEADING
from ..saved import Saved

TILT_SPAN_RAD = math.pi / 3  # what an observed roll or pitch of 1 is
HEADING_GAIN_HZ = 1.2  # rad/s of turn for each radian off the heading
HEADING_LAG_S = 0.25  # of the filter that takes the body's wag out of the reading
MOST_CORRECTION = 0.5  # of the limit on turning


class Senses(Saved):
    KIND = "senses"
    STORED = ("heading_index", "tilt_indices", "held_heading_rad", "heading_error_rad")

    def __init__(self, parts: Mapping[str, slice]) -> None:
        self.heading_index = parts["heading"].start if "heading" in parts else NO_HEADING
        has_tilt = "roll" in parts and "pitch" in parts
        self.tilt_indices = np.array([parts["roll"].start, parts["pitch"].start] if has_tilt else [], np.int64)
        self.reset()

    def reset(self) -> None:
        self.held_heading_rad = 0.0
        self.heading_error_rad = 0.0

    def tilt_rad(self, observation: np.ndarray) -> np.ndarray | None:
        """The roll and the pitch."""
        return TILT_SPAN_RAD * observation[self.tilt_indices].clip(-1, 1) if len(self.tilt_indices) else None

    def correction(
        self, observation: np.ndarray, yaw_rad: float, is_holding: bool, limit_rad_s: float, period_s: float
    ) -> float:
        """The share of the limit on turning that holds the heading of a body whose trunk is posed at `yaw_rad`.

        While it is not holding, it takes the heading that it has.
        """
        if self.heading_index == NO_HEADING:
            return 0.0
        heading_rad = math.pi * float(observation[self.heading_index]) - yaw_rad
        if not (is_holding and limit_rad_s):
            self.held_heading_rad = heading_rad
        error_rad = math.remainder(self.held_heading_rad - heading_rad, math.tau)
        self.heading_error_rad += (error_rad - self.heading_error_rad) * min(1.0, period_s / HEADING_LAG_S)
        if not error_rad:
            return 0.0
        return min(max(HEADING_GAIN_HZ * self.heading_error_rad / limit_rad_s, -MOST_CORRECTION), MOST_CORRECTION)
