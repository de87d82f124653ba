"""Bayesian optimisation of a loop's numbers, for a score that holds with brisk servos and with sluggish ones.

A point is in deviations from the first guess. Each trial also has a harshness of the servos, from -1
to 1, which the model takes as one more input.
"""

import numpy as np

from ..gaussian_process import GaussianProcess, matern
from ..saved import Saved

MAX_TRIALS = 250  # remembered, which bounds the cost of a fit
FIRST_BATCH = 10  # of random points
BATCH = 5
CANDIDATES = 20  # for each place in a batch
MUTATED_SHARE = 0.6  # of a candidate's numbers
NARROWING_TRIALS = 100  # after which candidates stay nearer
NARROWING = 0.7
OPTIMISM = 0.5  # standard deviations, for a candidate; the best guess has as much doubt
LENGTH = 4.2
HARSHNESS_LENGTH = 1.6  # from its middle to an end, in the units of a point
NOISE = 0.45  # of the scores' own deviation
PRIOR_QUANTILE = 0.3  # of the scores: what is expected far from any trial
FLOOR_QUANTILE = 0.15  # how badly a poor loop fails says nothing of good ones
CLIMBING_RADII = (0.3, 0.2, 0.1)


class LoopSearch(Saved):
    KIND = "loop-search"
    STORED = ("best", "batch", "points", "sluggishness", "scores", "trials")
    RENAMED = {"sluggishness": "harshness"}
    GROWS = True

    def __init__(self, size: int, sigma: float, rng: np.random.Generator) -> None:
        self._sigma = sigma
        self._rng = rng
        self.best = np.zeros(size)
        self.batch = rng.normal(0, sigma, (FIRST_BATCH, size))  # still to be tried
        self.points = np.zeros((0, size))
        self.harshness = np.zeros(0)
        self.scores = np.zeros(0)
        self.trials = 0

    @property
    def candidate(self) -> np.ndarray:
        """The point whose score is wanted next."""
        return np.asarray(self.batch[0])

    def begin_at(self, point: np.ndarray) -> None:
        self.batch = self.batch + (point - self.best)
        self.best = point.copy()

    def tell(self, harshness: float, score: float) -> None:
        """Take the candidate's score, which is minus infinity for a fall, and move on to the next."""
        self.remember(self.candidate, harshness, score)
        self.trials += 1
        self.batch = self.batch[1:]
        if not len(self.batch):
            model = self._fitted()
            self.best = self._climbed(model)
            self.batch = self._promising(model)

    def remember(self, point: np.ndarray, harshness: float, score: float) -> None:
        self.points = np.vstack([self.points, point])[-MAX_TRIALS:]
        self.harshness = np.append(self.harshness, harshness)[-MAX_TRIALS:]
        self.scores = np.append(self.scores, score)[-MAX_TRIALS:]

    def _fitted(self) -> GaussianProcess:
        upright = self.scores[np.isfinite(self.scores)]
        scores = (
            np.maximum(self.scores, np.quantile(upright, FLOOR_QUANTILE) - upright.std() / 4) if len(upright) else 0
        )
        scores = np.broadcast_to(scores, self.scores.shape)
        standardised = (scores - np.quantile(scores, PRIOR_QUANTILE)) / (scores.std() or 1.0)
        return GaussianProcess(_inputs(self.points, self.harshness), standardised, NOISE, matern(LENGTH))

    def _climbed(self, model: GaussianProcess) -> np.ndarray:
        """The model's best guess, from the last one or from one of the best trials."""
        starts = np.vstack([self.best, self.points[np.argsort(-self.scores)[:CANDIDATES]]])
        best = starts[np.argmax(_expected(model, starts))]
        for radius in CLIMBING_RADII:
            near = best + self._rng.normal(0, radius, (2 * CANDIDATES, len(best)))
            elite = near[np.argsort(-_expected(model, near))[: len(near) // 5]]
            points = np.vstack([best, elite, elite.mean(axis=0)])
            best = points[np.argmax(_bound(model, points, -OPTIMISM))]
        return np.asarray(best)

    def _promising(self, model: GaussianProcess) -> np.ndarray:
        """A batch around the best guess: of each group of random points, the one with the highest upper bound."""
        sigma = self._sigma * (NARROWING if self.trials >= NARROWING_TRIALS else 1.0)
        shape = (BATCH * CANDIDATES, len(self.best))
        points = self.best + self._rng.normal(0, sigma, shape) * (self._rng.random(shape) < MUTATED_SHARE)
        winners = _bound(model, points, OPTIMISM).reshape(BATCH, CANDIDATES).argmax(axis=1)
        return np.asarray(points.reshape(BATCH, CANDIDATES, -1)[np.arange(BATCH), winners])


def _inputs(points: np.ndarray, harshness: np.ndarray | float) -> np.ndarray:
    return np.column_stack([points, np.broadcast_to(HARSHNESS_LENGTH * harshness, len(points))])


def _expected(model: GaussianProcess, points: np.ndarray) -> np.ndarray:
    return cautious(np.array([model.mean(_inputs(points, harshness)) for harshness in (-1.0, 0.0, 1.0)]))


def _bound(model: GaussianProcess, points: np.ndarray, deviations: float) -> np.ndarray:
    _, deviation = model.mean_and_deviation(_inputs(points, 0.0))
    return np.asarray(_expected(model, points) + deviations * deviation)


def cautious(scores: np.ndarray) -> np.ndarray:
    """One figure for the scores in several worlds, along the first axis: mostly the worst."""
    return np.asarray(0.3 * scores.mean(axis=0) + 0.7 * scores.min(axis=0))
