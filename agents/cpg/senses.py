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
MOST_LAG_RAD = 0.3  # behind the turn that was asked for
DRIFT_GAIN_HZ = 0.5  # of the integral term, which takes over a correction that lasts
MOST_DRIFT = 0.2  # of the limit on turning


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
        self, observation: np.ndarray, yaw_rad: float, turn_rad_s: float | None, limit_rad_s: float, period_s: float
    ) -> float:
        """The share of the limit on turning that holds the heading of a body whose trunk is posed at `yaw_rad`.

        That heading moves on by the turn that is asked for. With None for that, it takes the heading that it has.
        """
        if self.heading_index == NO_HEADING or not limit_rad_s:
            return 0.0
        reading_rad = math.pi * float(observation[self.heading_index])
        if turn_rad_s is None:
            self.held_heading_rad = reading_rad - yaw_rad
        error_rad = math.remainder(self.held_heading_rad - (reading_rad - yaw_rad), math.tau)
        self.heading_error_rad += (error_rad - self.heading_error_rad) * min(1.0, period_s / HEADING_LAG_S)
        if turn_rad_s is None:
            return 0.0
        # It waits for a robot that lags. With no sensor the reading stays at 0, and it would wait for ever.
        room_rad = MOST_LAG_RAD - (-error_rad if turn_rad_s < 0 else error_rad)
        if room_rad > 0 and reading_rad:
            self.held_heading_rad += min(max(turn_rad_s * period_s, -room_rad), room_rad)
        return min(max(HEADING_GAIN_HZ * self.heading_error_rad / limit_rad_s, -MOST_CORRECTION), MOST_CORRECTION)


def drift_after(drift: float, correction: float, period_s: float) -> float:
    """The integral term's next share of turn. A large correction, as after a shove, counts as a small one."""
    change = min(max(correction, -MOST_DRIFT / 2), MOST_DRIFT / 2) * DRIFT_GAIN_HZ * period_s
    return min(max(drift + change, -MOST_DRIFT), MOST_DRIFT)
