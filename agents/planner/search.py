"""Choosing the next trial: an evolutionary search of the model for the highest upper confidence bound."""

import numpy as np

from .gaits import Symmetry, bounded, poses_of
from .model import RANDOM_TRIALS, GaitModel, Posterior

GLOBAL_SHARE = 0.3  # of the searches, which start afresh; the others refine the best trials
OPTIMISM = 1.5  # standard deviations
POSTURE_SPREAD = 0.4  # of random gaits, beside a swing's 1
RANDOM_STARTS = 96
ELITE = 5
CHILDREN = 64
MUTATED_SHARE = 0.6  # of a child's numbers


class GaitSearch:
    def __init__(self, model: GaitModel, symmetry: Symmetry, rng: np.random.Generator) -> None:
        self._model = model
        self._symmetry = symmetry
        self._rng = rng

    def next_gait(self) -> np.ndarray:
        """The gait that is most worth a trial."""
        if self._model.trials < RANDOM_TRIALS:
            return np.asarray(self._random_gaits(1)[0])
        posterior = Posterior(self._model)
        best_tried = _elite(self._model.gaits, posterior.trial_means)
        if self._rng.random() < GLOBAL_SHARE:
            return self._search_globally(posterior, best_tried)
        return self._search_locally(posterior, best_tried)

    def _search_globally(self, posterior: Posterior, best_tried: np.ndarray) -> np.ndarray:
        population = np.concatenate([best_tried, self._random_gaits(RANDOM_STARTS)])
        return self._evolve(population, posterior, OPTIMISM, radii=(0.3, 0.15))

    def _search_locally(self, posterior: Posterior, best_tried: np.ndarray) -> np.ndarray:
        optimism = OPTIMISM * self._rng.uniform(0.2, 1.0)
        population = self._with_children(best_tried, radius=0.2)
        return self._evolve(population, posterior, optimism, radii=(0.1,))

    def _evolve(
        self, population: np.ndarray, posterior: Posterior, optimism: float, radii: tuple[float, ...]
    ) -> np.ndarray:
        """The best gait after a generation for each radius of mutation."""
        for radius in radii:
            parents = _elite(population, posterior.bound(population, optimism))
            population = self._with_children(parents, radius)
        return np.asarray(population[np.argmax(posterior.bound(population, optimism))])

    def _random_gaits(self, count: int) -> np.ndarray:
        sizes = self._rng.uniform(0.4, 1.4, (count, 1, 1))
        spreads = np.array([[POSTURE_SPREAD], [1.0]]) * sizes
        gaits = self._rng.standard_normal((count, *self._model.gaits.shape[1:])) * spreads
        return bounded(self._symmetry.nearest(gaits))

    def _with_children(self, elite: np.ndarray, radius: float) -> np.ndarray:
        rng = self._rng
        parents = elite[rng.integers(len(elite), size=CHILDREN)]
        mutations = rng.standard_normal(parents.shape) * radius * rng.uniform(0.2, 1.5, (CHILDREN, 1, 1))
        mutations *= rng.random(parents.shape) < MUTATED_SHARE
        children = self._symmetry.nearest(parents + poses_of(mutations), like=parents)
        return np.concatenate([elite, bounded(children)])


def _elite(gaits: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.asarray(gaits[np.argsort(-scores)[:ELITE]])


def best_tried_gait(model: GaitModel, other_than: np.ndarray) -> np.ndarray:
    """The tried gait with the highest lower confidence bound, leaving out some unless there is no other."""
    lower_bounds = Posterior(model).bound(model.gaits, -1.0)
    matches = (np.abs(model.gaits)[:, None] == np.abs(other_than)).all(axis=(2, 3))
    is_left_out = matches.any(axis=1)
    ranking = np.lexsort((-lower_bounds, is_left_out))
    return np.asarray(model.gaits[ranking[0]])
