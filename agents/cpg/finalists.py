"""A primitive's loops that have been validated."""

import numpy as np

from ..saved import Saved

MAX_FINALISTS = 6
LEAST_SPEED_KEPT = 0.995  # of a proven leader's, by a gait that is to replace it


class LoopFinalists(Saved):
    KIND = "loop-finalists"
    STORED = ("points", "scores", "velocities", "confirmed", "proven")
    GROWS = True

    def __init__(self, size: int, sides: int) -> None:
        self.points = np.zeros((0, size))
        self.scores = np.zeros(0)
        self.velocities = np.zeros((0, sides, 3))
        self.confirmed = np.zeros(0, bool)  # whether it has also had long trials
        self.proven = np.zeros(
            0, bool
        )  # whether it was clean in the run's own world, so that only speed is left to gain

    @property
    def leader(self) -> int:
        """The best. Of equals, the oldest."""
        return int(np.argmax(self.scores))

    def enter(self, point: np.ndarray, score: float, velocities: np.ndarray, is_proven: bool) -> None:
        """Add a finalist, in place of the poorest if there is no room. A proven leader yields to no slower gait."""
        if self.proven.any() and self.proven[self.leader]:
            leader = self.leader
            is_slower = velocities[0, 0] < LEAST_SPEED_KEPT * self.velocities[leader, 0, 0]
            score = min(score, np.nextafter(self.scores[leader], -np.inf)) if is_slower or not is_proven else score
        kept = np.sort(np.argsort(-self.scores, kind="stable")[: MAX_FINALISTS - 1])
        self.points = np.vstack([self.points[kept], point])
        self.scores = np.append(self.scores[kept], score)
        self.velocities = np.vstack([self.velocities[kept], [velocities]])
        self.confirmed = np.append(self.confirmed[kept], False)
        self.proven = np.append(self.proven[kept], is_proven)

    def confirm_leader(self, score: float, velocity: np.ndarray, is_clean: bool) -> None:
        """Take in its long trials, which lower its score if it was not clean in them."""
        leader = self.leader
        self.scores[leader] = self.scores[leader] if is_clean else min(self.scores[leader], score)
        self.proven[leader] &= is_clean
        self.confirmed[leader] = True
        if np.isfinite(score):
            self.velocities[leader] = velocity
