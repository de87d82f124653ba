"""The `cmaes` library's search, in a form that can be stored: where it began, and all that it was told."""

import numpy as np
from cmaes import CMA

from quadruped.files import Arrays

from .saved import Saved


class Evolution(Saved):
    """Asks for one candidate's score at a time, and seeks the highest."""

    KIND = "evolution"
    STORED = ("rng", "first_mean", "first_sigma", "first_covariance", "candidates", "scores")
    GROWS = True

    def __init__(self, mean: np.ndarray, sigma: float, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.first_mean = mean
        self.first_sigma = sigma
        self.first_covariance = np.eye(len(mean))
        self.candidates = np.zeros((0, len(mean)))  # of every generation, this one included
        self.scores = np.zeros(0)
        self._replay()
        self._draw_generation()

    @property
    def mean(self) -> np.ndarray:
        """The centre of the search, which is its best guess."""
        return np.array(self._search.mean)

    @property
    def population_size(self) -> int:
        return int(self._search.population_size)

    @property
    def candidate(self) -> np.ndarray:
        """The point whose score is wanted next."""
        return np.asarray(self.candidates[len(self.scores)])

    def tell(self, score: float) -> None:
        """Take the score of `candidate`, and move on to the next."""
        self.scores = np.append(self.scores, score)
        if len(self.scores) == len(self.candidates):
            self._select(len(self.scores))
            self._draw_generation()

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self._replay()

    def _replay(self) -> None:
        self._search = CMA(self.first_mean, self.first_sigma, cov=self.first_covariance.copy())
        size = self._search.population_size
        for end in range(size, len(self.scores) + 1, size):
            self._select(end)

    def _select(self, end: int) -> None:
        """Tell the library of the generation whose scores stop at `end`."""
        generation = slice(end - self._search.population_size, end)
        self._search.tell(list(zip(self.candidates[generation], -self.scores[generation])))

    def _draw_generation(self) -> None:
        self._search.reseed_rng(int(self.rng.integers(2**32)))
        drawn = [self._search.ask() for _ in range(self._search.population_size)]
        self.candidates = np.vstack([self.candidates, drawn])
