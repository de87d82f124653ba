"""How one try of an obstacle is going."""

import numpy as np

from ..legs import Legs
from ..rollout import Rollout
from ..saved import Saved
from ..transition import Motion

WAY_LEGS = 5.0  # beside the robot's own length: the run-up, and an obstacle
STALLED_S = 2.0  # with no gain, after which a try is given up
GAIN_LEGS = 0.15
BRISK_S = 3.0  # a crossing earns no more by being quicker
TIME_SHARE = 0.4  # of the score, for a brisk one
FALL_COST = 0.7


class Crossing(Saved):
    KIND = "crossing"
    STORED = ("ahead_legs", "farthest_legs", "stalled_s", "elapsed_s")

    def __init__(self, legs: Legs, period_s: float) -> None:
        self._way_legs = WAY_LEGS + float(np.ptp(legs.feet[:, 0]))
        self._period_s = period_s
        self.ahead_legs = 0.0
        self.farthest_legs = 0.0
        self.stalled_s = 0.0
        self.elapsed_s = 0.0

    @property
    def has_crossed(self) -> bool:
        return self.ahead_legs >= self._way_legs

    def is_decided_by(self, motion: Motion) -> bool:
        """Take in a step."""
        self.ahead_legs += motion.progress_legs
        self.elapsed_s += self._period_s
        self.stalled_s += self._period_s
        if self.ahead_legs > self.farthest_legs + GAIN_LEGS:
            self.farthest_legs, self.stalled_s = self.ahead_legs, 0.0
        return self.has_crossed or self.stalled_s > STALLED_S

    def score(self, rollout: Rollout) -> float:
        """The share of the way that it has come, and more for crossing soon."""
        briskness = min(1.0, BRISK_S / self.elapsed_s) * self.has_crossed
        return min(1.0, self.farthest_legs / self._way_legs) + TIME_SHARE * briskness - FALL_COST * rollout.fell
