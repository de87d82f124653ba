"""What the trials so far say about any gait: a Gaussian process for its score, and a local line for its turn."""

from typing import NamedTuple

import numpy as np

from ..gaussian_process import GaussianProcess
from ..saved import Saved
from .gaits import in_phase

MAX_TRIALS = 160  # remembered, which bounds the cost of a step
RANDOM_TRIALS = 16  # before the model is asked
FLOOR = 0.5  # how far below the baseline a score can count, in the scores' root mean square
# The covariance's local parts: a length, as a root mean square over the joints, and a variance.
# Variances are in units of the scores' mean square.
LOCAL_PARTS = ((0.5, 0.5), (0.18, 0.12))
TRIAL_VARIANCE = 0.018  # of any measurement
STEP_VARIANCE = 0.12  # of a measurement of one step
TURN_LENGTH = 0.3
TURN_RIDGE = 0.02
TYPICAL_TURN_RAD = 0.1


class Sample(NamedTuple):
    """What `gait + perturbation` achieved in a mean step."""

    gait: np.ndarray
    perturbation: np.ndarray
    score: float  # minus infinity for a fall
    turn_rad: float
    steps: int


class GaitModel(Saved):
    KIND = "gait-model"
    STORED = ("gaits", "perturbations", "scores", "turns_rad", "steps", "trials", "baseline")
    GROWS = True

    def __init__(self, joints: int) -> None:
        self.gaits = np.zeros((0, 2, joints))
        self.perturbations = np.zeros((0, 2, joints))
        self.scores = np.zeros(0)
        self.turns_rad = np.zeros(0)
        self.steps = np.zeros(0)
        self.trials = 0  # in all, forgotten ones too
        self.baseline = 0.0  # the score of a random gait, which is the prior's mean

    def add(self, trial: Sample) -> None:
        """Remember a trial. When the memory is full, forget the poorest of the older half."""
        kept = np.ones(len(self.gaits), bool)
        if len(kept) == MAX_TRIALS:
            kept[np.argmin(self.scores[: MAX_TRIALS // 2])] = False
        self.gaits = np.concatenate([self.gaits[kept], [trial.gait]])
        self.perturbations = np.concatenate([self.perturbations[kept], [trial.perturbation]])
        self.scores = np.append(self.scores[kept], trial.score)
        self.turns_rad = np.append(self.turns_rad[kept], trial.turn_rad)
        self.steps = np.append(self.steps[kept], trial.steps)
        self.trials += 1
        if self.trials <= RANDOM_TRIALS and np.isfinite(self.scores).any():
            self.baseline = float(np.median(self.scores[np.isfinite(self.scores)]))

    def gains(self) -> np.ndarray:
        """The scores over the baseline. How badly a poor gait fails says nothing of good ones, so they have a floor."""
        gains = self.scores - self.baseline
        finite = gains[np.isfinite(gains)]
        spread = np.sqrt(np.mean(finite**2)) if finite.any() else 1.0
        return np.maximum(gains, -FLOOR * spread)

    def turn_gradient(self, gait: np.ndarray) -> np.ndarray:
        """How the turn of a step changes with a perturbation, by ridge regression over the trials near `gait`."""
        signs = in_phase(self.gaits, gait)
        distance_squared = np.sum((self.gaits * signs - gait) ** 2, axis=(1, 2)) / gait.shape[1]
        weights = np.exp(-distance_squared / (2 * TURN_LENGTH**2))
        weights /= 1 + (self.turns_rad / TYPICAL_TURN_RAD) ** 2  # a wild turn is a stumble, and says little
        perturbations = (self.perturbations * signs).reshape(len(weights), -1)
        normal = perturbations.T * weights @ perturbations + TURN_RIDGE * np.eye(gait.size)
        gradient = np.linalg.solve(normal, perturbations.T @ (weights * self.turns_rad))
        return gradient.reshape(gait.shape)


class Posterior:
    """The Gaussian process, given a model's trials."""

    def __init__(self, model: GaitModel) -> None:
        gains = model.gains()
        noise = np.sqrt(TRIAL_VARIANCE + STEP_VARIANCE / model.steps)
        self._scale = float(np.sqrt(np.mean(gains**2)))
        self._process = GaussianProcess(model.gaits, gains, noise, _between)
        self.trial_means = self._process.fitted  # the trials' gains, without their luck

    def bound(self, gaits: np.ndarray, deviations: float) -> np.ndarray:
        """A confidence bound for each gait: its expected gain, plus so many standard deviations."""
        postures, swings = np.mean(gaits * gaits, axis=2).T
        prior_variance = _covariance(postures, swings, 2.0 * (postures + swings))
        mean, deviation = self._process.mean_and_deviation(gaits, prior_variance)
        return np.asarray(mean + deviations * self._scale * deviation)


def _between(gaits: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The covariance of each gait with each of the others."""
    joints = gaits.shape[2]
    postures = gaits[:, 0] @ (others[:, 0].T / joints)
    swings = gaits[:, 1] @ (others[:, 1].T / joints)
    own_squares = np.sum(gaits**2, axis=(1, 2)) / joints
    other_squares = np.sum(others**2, axis=(1, 2)) / joints
    return _covariance(postures, swings, own_squares[:, None] + other_squares)


def _covariance(postures: np.ndarray, swings: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """From the mean products of two gaits' postures and swings, and the sum of their mean squares.

    Travel needs two joints to move together, so the first part is quadratic in the swing. A gait is the
    same with its swing reversed, so the two rational-quadratic parts are summed over both signs.
    """
    total = swings * swings * (4.0 + 8.0 * postures)
    without_swings = squares - 2.0 * postures
    for distance_squared in (without_swings - 2.0 * swings, without_swings + 2.0 * swings):
        for length, variance in LOCAL_PARTS:
            width = 4 * length**2
            total += variance * width**2 / np.square(width + distance_squared)
    return np.asarray(total)
