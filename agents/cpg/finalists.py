"""A primitive's loops that have been validated."""

import numpy as np

from ..saved import Saved

MAX_FINALISTS = 6


class LoopFinalists(Saved):
    KIND = "loop-finalists"
    STORED = ("points", "scores", "velocities", "confirmed")
    GROWS = True

    def __init__(self, size: int, sides: int) -> None:
        self.points = np.zeros((0, size))
        self.scores = np.zeros(0)
        self.velocities = np.zeros((0, sides, 3))
        self.confirmed = np.zeros(0, bool)  # whether it has also had long trials

    @property
    def leader(self) -> int:
        """The best. Of equals, the oldest."""
        return int(np.argmax(self.scores))

    def enter(self, point: np.ndarray, score: float, velocities: np.ndarray) -> None:
        """Add a finalist, in place of the poorest if there is no room."""
        kept = np.sort(np.argsort(-self.scores, kind="stable")[: MAX_FINALISTS - 1])
        self.points = np.vstack([self.points[kept], point])
        self.scores = np.append(self.scores[kept], score)
        self.velocities = np.vstack([self.velocities[kept], [velocities]])
        self.confirmed = np.append(self.confirmed[kept], False)

    def confirm_leader(self, score: float, velocity: np.ndarray) -> None:
        """Take in its long trials, which can only lower its score."""
        leader = self.leader
        self.scores[leader] = min(self.scores[leader], score)
        self.confirmed[leader] = True
        if np.isfinite(score):
            self.velocities[leader] = velocity
