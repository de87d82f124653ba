"""Searching the model for the gait that is most worth a trial."""

import numpy as np

from .gaits import Symmetry, bounded, poses_of
from .model import GaitModel, Posterior

RANDOM_TRIALS = 16  # before the model is asked
WIDE_SHARE = 0.3  # of the searches, which start afresh; the others refine the best trials
OPTIMISM = 1.5  # standard deviations
POSTURE_SPREAD = 0.4  # of random gaits, beside a swing's 1
ELITE, CHILDREN = 5, 64
CHANGED_SHARE = 0.6  # of a child's numbers


def propose(model: GaitModel, symmetry: Symmetry, rng: np.random.Generator) -> np.ndarray:
    """An evolutionary search for the highest upper confidence bound."""
    shape = model.gaits.shape[1:]

    def random_gaits(count: int) -> np.ndarray:
        spreads = np.array([[POSTURE_SPREAD], [1.0]]) * rng.uniform(0.4, 1.4, (count, 1, 1))
        return bounded(symmetry.nearest(rng.standard_normal((count, *shape)) * spreads))

    def with_children(elite: np.ndarray, radius: float) -> np.ndarray:
        parents = elite[rng.integers(len(elite), size=CHILDREN)]
        changes = rng.standard_normal(parents.shape) * radius * rng.uniform(0.2, 1.5, (CHILDREN, 1, 1))
        changes = poses_of(changes * (rng.random(parents.shape) < CHANGED_SHARE))
        return np.concatenate([elite, bounded(symmetry.nearest(parents + changes, parents))])

    if model.trials < RANDOM_TRIALS:
        return np.asarray(random_gaits(1)[0])
    posterior, is_wide = Posterior(model), rng.random() < WIDE_SHARE
    optimism = OPTIMISM * (1.0 if is_wide else rng.uniform(0.2, 1.0))
    best = model.gaits[np.argsort(-posterior.trial_worths)[:ELITE]]
    gaits = np.concatenate([best, random_gaits(96)]) if is_wide else with_children(best, 0.2)
    for radius in (0.3, 0.15) if is_wide else (0.1,):
        gaits = with_children(gaits[np.argsort(-posterior.worth(gaits, optimism))[:ELITE]], radius)
    return np.asarray(gaits[np.argmax(posterior.worth(gaits, optimism))])


def favourite(model: GaitModel, other_than: np.ndarray) -> np.ndarray:
    """The tried gait with the highest lower confidence bound, leaving out some unless there is no other."""
    bound = Posterior(model).worth(model.gaits, -1.0)
    is_left_out = (np.abs(model.gaits)[:, None] == np.abs(other_than)).all(axis=(2, 3)).any(axis=1)
    return np.asarray(model.gaits[np.lexsort((-bound, is_left_out))[0]])
