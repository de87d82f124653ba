"""Gaits that have been played for whole episodes, from the start and without exploration."""

import numpy as np

from ..saved import Saved
from ..travel import Travel

MAX_FINALISTS = 24
VEERING_COST = 0.4  # the share of its score that a radian of net turn costs a gait
DOUBT = 0.06  # the share of its score that is held back after one proof
FALL_DOUBT = 2.0  # times the share of its proofs that fell


class Finalists(Saved):
    def __init__(self, joints: int) -> None:
        # A finalist plays its symmetric gait plus a trim that straightens it.
        self.gaits, self.trims, self.turn_gradients = np.zeros((3, 0, 2, joints))
        self.proofs = np.zeros(0)
        # Means over its proofs. The first three are for a step.
        self.scores, self.forwards, self.turns_rad, self.falls = np.zeros((4, 0))

    def __len__(self) -> int:
        return len(self.gaits)

    def enter(self, gait: np.ndarray, trim: np.ndarray, turn_gradient: np.ndarray) -> int:
        row = {"gaits": gait, "trims": trim, "turn_gradients": turn_gradient}
        results = dict.fromkeys(("proofs", "scores", "forwards", "turns_rad", "falls"), 0.0)
        self.append(row | results, dropping=[np.argmin(self._proven_scores())] if len(self) == MAX_FINALISTS else [])
        return len(self) - 1

    def record(self, index: int, travel: Travel, shove_rad: float) -> None:
        """A gait that was shoved should have turned back by as much."""
        forward, turn_rad = travel.forward / travel.steps, travel.turn_rad / travel.steps
        gained = forward if shove_rad else travel.progress / travel.steps
        score = gained - abs(forward) * min(1.0, VEERING_COST * abs(travel.turn_rad + shove_rad))
        self.proofs[index] += 1
        for means, value in (
            (self.scores, score),
            (self.forwards, forward),
            (self.turns_rad, turn_rad),
            (self.falls, travel.fell),
        ):
            means[index] += (value - means[index]) / self.proofs[index]

    def _proven_scores(self) -> np.ndarray:
        doubt = np.minimum(1.0, DOUBT / np.maximum(self.proofs, 1) + FALL_DOUBT * self.falls)
        return np.where(self.proofs > 0, self.scores - np.abs(self.scores) * doubt, -np.inf)

    def incumbent(self) -> int | None:
        """The best by what is proven of it. None if that one falls as often as not."""
        if not self.proofs.any():
            return None
        best = int(np.argmax(self._proven_scores()))
        return best if self.falls[best] < 0.5 else None

    def leader(self) -> int | None:
        """The best that has never fallen, by its results at face value."""
        return None if self.falls.all() else int(np.argmax(np.where(self.falls > 0, -np.inf, self.scores)))
