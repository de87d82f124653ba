"""What the trials so far say about any gait: a Gaussian process for its worth, and a local line for its turn."""

import numpy as np

from ..kernels import portable_kernel
from ..saved import Saved
from .gaits import in_phase

MAX_TRIALS = 160  # remembered, which bounds the cost of a step
# The covariance's parts, in units of the worths' mean square. A length is a root mean square over the joints.
WIDE_LENGTH, WIDE_VARIANCE = 0.5, 0.5
NARROW_LENGTH, NARROW_VARIANCE = 0.18, 0.12
WIDE_DECAY, NARROW_DECAY = 1 / (4 * WIDE_LENGTH**2), 1 / (4 * NARROW_LENGTH**2)
TRIAL_VARIANCE, STEP_VARIANCE = 0.018, 0.12  # of a measurement; the second shrinks with its steps
TURN_LENGTH, TURN_RIDGE, TYPICAL_TURN_RAD = 0.3, 0.02, 0.1


class GaitModel(Saved):
    def __init__(self, joints: int) -> None:
        self.gaits, self.nudges = np.zeros((2, 0, 2, joints))
        self.worths, self.turns_rad, self.steps = np.zeros((3, 0))
        self.trials = 0

    def add(self, gait: np.ndarray, nudge: np.ndarray, worth: float, turn_rad: float, steps: int) -> None:
        """Remember a trial of `gait + nudge`, and forget the poorest of the older half. Figures are for a step."""
        count = len(self.gaits)
        forgotten = [np.argmin(self.worths[: count // 2])] if count == MAX_TRIALS else []
        row = {"gaits": gait, "nudges": nudge, "worths": worth, "turns_rad": turn_rad, "steps": steps}
        self.append(row, dropping=forgotten)
        self.trials += 1

    def turn_gradient(self, gait: np.ndarray) -> np.ndarray:
        """How the turn of a step changes with a nudge, by ridge regression over the trials near `gait`."""
        signs = in_phase(self.gaits, gait)
        squared = np.sum((self.gaits * signs - gait) ** 2, axis=(1, 2)) / gait.shape[1]
        # A wild turn is a stumble, and says little about the nudge.
        weights = np.exp(-squared / (2 * TURN_LENGTH**2)) / (1 + (self.turns_rad / TYPICAL_TURN_RAD) ** 2)
        nudges = (self.nudges * signs).reshape(len(weights), -1)
        normal = nudges.T * weights @ nudges + TURN_RIDGE * np.eye(gait.size)
        return np.linalg.solve(normal, nudges.T @ (weights * self.turns_rad)).reshape(gait.shape)


class Posterior:
    def __init__(self, model: GaitModel) -> None:
        self._gaits, self._scale = model.gaits, float(np.sqrt(np.mean(model.worths**2)))
        covariance = self._covariance_with(model.gaits)[0] + np.diag(TRIAL_VARIANCE + STEP_VARIANCE / model.steps)
        self._precision = np.linalg.inv(covariance)
        self._weights = self._precision @ model.worths

    def _covariance_with(self, gaits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Between `gaits` and the trials, and of each of `gaits` with itself."""
        postures, swings = (gaits[:, row] @ self._gaits[:, row].T for row in range(2))
        own, others = (np.sum(some * some, axis=2) for some in (gaits, self._gaits))
        return _covariances(postures, swings, own, others, gaits.shape[2])

    def worth(self, gaits: np.ndarray, deviations: float = 0.0) -> np.ndarray:
        """The expected worth, plus so many standard deviations."""
        cross, prior = self._covariance_with(gaits)
        expected = cross @ self._weights
        if deviations:
            variance = prior - np.sum(cross @ self._precision * cross, axis=1)
            expected += deviations * self._scale * np.sqrt(np.maximum(variance, 0.0))
        return np.asarray(expected)


@portable_kernel
def _covariance(postures: float, swings: float, squares: float) -> float:
    """From the mean products of two gaits' postures and swings, and the sum of their mean squares.

    Travel needs two joints to move together, so the first part is quadratic in the swing. A gait is the
    same with its swing reversed, so the two rational-quadratic parts are summed over both signs.
    """
    total = 4.0 * swings * swings * (1.0 + 2.0 * postures)
    for sign in (1.0, -1.0):
        squared = squares - 2.0 * (postures + sign * swings)
        wide, narrow = 1.0 / (1.0 + squared * WIDE_DECAY), 1.0 / (1.0 + squared * NARROW_DECAY)
        total += WIDE_VARIANCE * wide * wide + NARROW_VARIANCE * narrow * narrow
    return total


@portable_kernel
def _covariances(
    postures: np.ndarray, swings: np.ndarray, own: np.ndarray, others: np.ndarray, joints: int
) -> tuple[np.ndarray, np.ndarray]:
    cross, prior, squares, mean = (
        np.empty_like(postures),
        np.empty(len(own)),
        others[:, 0] + others[:, 1],
        1.0 / joints,
    )
    for i in range(len(own)):
        square = own[i, 0] + own[i, 1]
        prior[i] = _covariance(own[i, 0] * mean, own[i, 1] * mean, 2.0 * square * mean)
        for j in range(len(others)):
            cross[i, j] = _covariance(postures[i, j] * mean, swings[i, j] * mean, (square + squares[j]) * mean)
    return cross, prior
