"""Random restarts: a learner begins several times, and goes on from the start that did best.

A gradient learner settles on one pattern of leg movements within its first few hundred steps, and never leaves it.
On some robots, one start in four settles on a poor one.
"""

import math

import numpy as np

from .saved import Saved

START_STEPS = 450
JUDGED_STEPS = 225  # the last of a start's


class Restarts(Saved):
    KIND = "restarts"
    STORED = ("done", "reward", "best_reward", "best")
    GROWS = True

    def __init__(self, starts: int, weights: list[np.ndarray]) -> None:
        """`weights` are the learner's, as they are at first."""
        self._starts = starts
        self._first = _packed(weights)
        self.done = 0  # of the starts
        self.reward = 0.0  # of this start's judged steps
        self.best_reward = -math.inf
        self.best = np.zeros(0)  # the weights at the end of the best start

    @property
    def is_choosing(self) -> bool:
        return self._starts > 1 and self.done < self._starts

    def count(self, reward: float, steps: int, weights: list[np.ndarray]) -> int:
        """Take the reward of a start's step. At its end, change the weights in place. Returns the steps behind them."""
        if steps > START_STEPS - JUDGED_STEPS:
            self.reward += reward
        if steps < START_STEPS:
            return steps
        if self.reward > self.best_reward:
            self.best_reward = self.reward
            self.best = _packed(weights)
        self.reward = 0.0
        self.done += 1
        _unpack(self._first if self.is_choosing else self.best, weights)
        return 0 if self.is_choosing else START_STEPS

    def recall_best(self, weights: list[np.ndarray]) -> None:
        """While it is still choosing, put the best start's weights in the place of these."""
        if self.is_choosing and self.done:
            _unpack(self.best, weights)


def _packed(weights: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([array.ravel() for array in weights])


def _unpack(packed: np.ndarray, weights: list[np.ndarray]) -> None:
    for array, values in zip(weights, np.split(packed, np.cumsum([array.size for array in weights]))):
        array[...] = values.reshape(array.shape)
