"""What the trials so far say about any gait: a Gaussian process for its worth, and a local line for its turn."""

import numpy as np

from ..saved import Saved
from .gaits import in_phase

MAX_TRIALS = 160  # remembered, which bounds the cost of a step
# The covariance's parts, in units of the worths' mean square. A length is a root mean square over the joints.
WIDE_LENGTH, WIDE_VARIANCE = 0.5, 0.5
NARROW_LENGTH, NARROW_VARIANCE = 0.18, 0.12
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
        between_trials = self._covariance_with_trials(model.gaits)
        self._precision = np.linalg.inv(between_trials + np.diag(TRIAL_VARIANCE + STEP_VARIANCE / model.steps))
        self._weights = self._precision @ model.worths
        self.trial_worths = between_trials @ self._weights  # expected, so without each trial's luck

    def _covariance_with_trials(self, gaits: np.ndarray) -> np.ndarray:
        postures, swings = (gaits[:, row] @ (self._gaits[:, row].T / gaits.shape[2]) for row in range(2))
        own, others = (np.sum(some * some, axis=(1, 2)) / gaits.shape[2] for some in (gaits, self._gaits))
        return _covariance(postures, swings, own[:, None] + others)

    def worth(self, gaits: np.ndarray, deviations: float) -> np.ndarray:
        """The expected worth, plus so many standard deviations."""
        cross, (postures, swings) = self._covariance_with_trials(gaits), np.mean(gaits * gaits, axis=2).T
        explained = np.sum(cross @ self._precision * cross, axis=1)
        variance = _covariance(postures, swings, 2.0 * (postures + swings)) - explained
        return np.asarray(cross @ self._weights + deviations * self._scale * np.sqrt(np.maximum(variance, 0.0)))


def _covariance(postures: np.ndarray, swings: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """From the mean products of two gaits' postures and swings, and the sum of their mean squares.

    Travel needs two joints to move together, so the first part is quadratic in the swing. A gait is the
    same with its swing reversed, so the two rational-quadratic parts are summed over both signs.
    """
    total = swings * swings * (4.0 + 8.0 * postures)
    without_swings, twice_swings = squares - 2.0 * postures, 2.0 * swings
    for distance_squared in (without_swings - twice_swings, without_swings + twice_swings):
        for length, variance in ((WIDE_LENGTH, WIDE_VARIANCE), (NARROW_LENGTH, NARROW_VARIANCE)):
            width = 4 * length**2
            total += variance * width**2 / np.square(width + distance_squared)
    return np.asarray(total)
