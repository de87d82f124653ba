"""Gaits that have been validated: played for whole episodes, from the start and without exploration."""

from typing import NamedTuple

import numpy as np

from ..saved import Saved

MAX_FINALISTS = 24
DOUBT = 0.06  # the share of its score that is held back after one episode
FALL_DOUBT = 2.0  # times the share of its episodes that fell


class Validation(NamedTuple):
    """What a finalist achieved in a mean step. A gait that does nothing useful scores about 0."""

    score: float
    straight_score: float  # had it not veered
    turn_rad: float
    fell: bool


class GaitFinalists(Saved):
    """A finalist plays its symmetric gait, plus a correction that straightens it."""

    KIND = "finalists"
    STORED = ("gaits", "corrections", "turn_gradients", "episodes", "scores", "straight_scores", "turns_rad", "falls")
    GROWS = True

    def __init__(self, joints: int) -> None:
        self.gaits = np.zeros((0, 2, joints))
        self.corrections = np.zeros((0, 2, joints))
        self.turn_gradients = np.zeros((0, 2, joints))
        self.episodes = np.zeros(0)
        # Means over its episodes.
        self.scores = np.zeros(0)
        self.straight_scores = np.zeros(0)
        self.turns_rad = np.zeros(0)
        self.falls = np.zeros(0)

    def __len__(self) -> int:
        return len(self.gaits)

    def enter(self, gait: np.ndarray, correction: np.ndarray, turn_gradient: np.ndarray) -> int:
        """Add a finalist, in place of the poorest if there is no room, and return its number."""
        kept = np.ones(len(self), bool)
        if len(self) == MAX_FINALISTS:
            kept[np.argmin(self._cautious_scores())] = False
        self.gaits = np.concatenate([self.gaits[kept], [gait]])
        self.corrections = np.concatenate([self.corrections[kept], [correction]])
        self.turn_gradients = np.concatenate([self.turn_gradients[kept], [turn_gradient]])
        self.episodes = np.append(self.episodes[kept], 0.0)
        self.scores = np.append(self.scores[kept], 0.0)
        self.straight_scores = np.append(self.straight_scores[kept], 0.0)
        self.turns_rad = np.append(self.turns_rad[kept], 0.0)
        self.falls = np.append(self.falls[kept], 0.0)
        return len(self) - 1

    def record(self, index: int, episode: Validation) -> None:
        self.episodes[index] += 1
        for means, value in (
            (self.scores, episode.score),
            (self.straight_scores, episode.straight_score),
            (self.turns_rad, episode.turn_rad),
            (self.falls, episode.fell),
        ):
            means[index] += (value - means[index]) / self.episodes[index]

    def incumbent(self) -> int | None:
        """The best by its cautious score. None if that one falls as often as not."""
        if not self.episodes.any():
            return None
        best = int(np.argmax(self._cautious_scores()))
        return best if self.falls[best] < 0.5 else None

    def leader(self) -> int | None:
        """The best that has never fallen, by its results at face value."""
        if self.falls.all():
            return None
        return int(np.argmax(np.where(self.falls > 0, -np.inf, self.scores)))

    def _cautious_scores(self) -> np.ndarray:
        """The scores, less a share for having few episodes and for falls."""
        doubt = np.minimum(1.0, DOUBT / np.maximum(self.episodes, 1) + FALL_DOUBT * self.falls)
        return np.where(self.episodes > 0, self.scores - np.abs(self.scores) * doubt, -np.inf)
