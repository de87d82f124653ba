"""The hold on heading."""

import math

from .common import clamp, finite, wrapped
from .tables import CORRECTION_PER_RAD, DRIFT_SHARE, HEADING_SHARE, MOST_CORRECTION, MOST_DRIFT, MOST_LAG_RAD


class Heading:
    def __init__(self) -> None:
        self.held_rad = self.error_rad = 0.0
        self.drift = 0.0  # the integral term: the share of turn that it has found it needs to go straight
        self.was_read = False

    def correction(self, reading_rad: float, yaw_rad: float, is_holding: bool, turn_rad: float) -> float:
        """The share of turn that holds the heading, which moves on by the turn that is asked for.

        While it is not holding, it takes the heading that it has. A reading that is not a number was not made.
        """
        is_holding = is_holding and self.was_read
        self.was_read = not math.isnan(reading_rad)
        if not self.was_read:
            return 0.0
        now_rad = finite(reading_rad) - yaw_rad
        if not is_holding:
            self.held_rad, self.drift = now_rad, 0.0
        error_rad = wrapped(self.held_rad - now_rad)
        self.error_rad += (error_rad - self.error_rad) * HEADING_SHARE
        if not is_holding:
            return 0.0
        # It waits for a robot that lags. With no sensor the reading stays at 0, and it would wait for ever.
        room_rad = MOST_LAG_RAD - (-error_rad if turn_rad < 0 else error_rad)
        if room_rad > 0 and reading_rad:
            self.held_rad = wrapped(self.held_rad + clamp(turn_rad, -room_rad, room_rad))
        correction = clamp(self.error_rad * CORRECTION_PER_RAD, -MOST_CORRECTION, MOST_CORRECTION)
        change = clamp(correction, -MOST_DRIFT / 2, MOST_DRIFT / 2) * DRIFT_SHARE
        self.drift = clamp(self.drift + change, -MOST_DRIFT, MOST_DRIFT)
        return correction + self.drift
