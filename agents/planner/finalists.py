"""Gaits that have been played for whole episodes, from the start and without exploration."""

import numpy as np

from ..saved import Saved
from ..travel import Travel

MAX_FINALISTS = 24
Q = dict(VEER=.4, DOUBT=.08)


class Finalists(Saved):
    def __init__(self, joints: int) -> None:
        self.gaits, self.trims, self.gradients = np.zeros((3, 0, 2, joints))
        # Sums over each gait's proofs: their count, score, forward, turn and falls.
        self.totals = np.zeros((0, 5))

    def __len__(self) -> int:
        return len(self.gaits)

    def enter(self, gait: np.ndarray, trim: np.ndarray, gradient: np.ndarray) -> int:
        keep = slice(None) if len(self) < MAX_FINALISTS else np.arange(len(self)) != np.argmin(self.proven_scores())
        for name, value in {"gaits": gait, "trims": trim, "gradients": gradient, "totals": np.zeros(5)}.items():
            setattr(self, name, np.concatenate([getattr(self, name)[keep], [value]]))
        return len(self) - 1

    def record(self, index: int, travel: Travel) -> None:
        score = (travel.progress - Q["VEER"] * abs(travel.turn_rad * travel.forward)) / travel.steps
        self.totals[index] += 1, 0.0 if travel.fell else max(score, -abs(travel.forward) / travel.steps), travel.forward / travel.steps, travel.turn_rad / travel.steps, travel.fell

    @property
    def proofs(self) -> np.ndarray:
        return self.totals[:, 0]

    def means(self) -> np.ndarray:
        """Rows of score, forward, turn and falls."""
        return self.totals[:, 1:].T / np.maximum(self.proofs, 1)

    def proven_scores(self) -> np.ndarray:
        """Scores, less a doubt that shrinks with each proof."""
        score, _, _, falls = self.means()
        doubt = np.minimum(1.0, Q["DOUBT"] / np.maximum(self.proofs, 1) + 2 * falls)
        return np.where(self.proofs > 0, score - np.abs(score) * doubt, -np.inf)
