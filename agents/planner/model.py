"""What the trials so far say about any gait: a Gaussian process for its worth, and a local line for its turn."""

import numpy as np
from numba import njit

from ..saved import Saved
from .gaits import in_phase
import os
P = dict(CAP=160, L1=.5, L2=.18, W0=1., W1=.5, W2=.12, NOISE=.06, SW=.3, SR=.02)

# Distances between gaits are root mean squares over the joints.
class GaitModel(Saved):
    def __init__(self, joints: int) -> None:
        self.gaits, self.nudges = np.zeros((2, 0, 2, joints))
        self.worths, self.turns_rad, self.steps = np.zeros((3, 0))
        self.trials = 0

    def add(self, gait: np.ndarray, nudge: np.ndarray, worth: float, turn_rad: float, steps: int) -> None:
        """Remember a trial of `gait + nudge`. Worth and turn are for each step."""
        row = {"gaits": gait, "nudges": nudge, "worths": worth, "turns_rad": turn_rad, "steps": steps}
        keep = slice(None) if len(self.gaits) < P["CAP"] else np.arange(len(self.gaits)) != self._least_useful()
        for name, value in row.items():
            setattr(self, name, np.concatenate([getattr(self, name)[keep], [value]]))
        self.trials += 1

    def _least_useful(self) -> int:
        """The poorest of the oldest quarter. Forgetting keeps the cost of a step bounded."""
        return int(np.argmin(self.worths[: len(self.worths) // 2]))

    def turn_gradient(self, gait: np.ndarray) -> np.ndarray:
        """How the turn of each step changes with a nudge, by ridge regression over the trials near `gait`."""
        signs = in_phase(self.gaits, gait)
        squared = np.sum((self.gaits * signs - gait) ** 2, axis=(1, 2)) / gait.shape[1]
        weights = np.exp(-squared / (2 * P["SW"] ** 2)) * (self.steps > 0) / (1 + (self.turns_rad / 0.1) ** 2)
        nudges = (self.nudges * signs).reshape(len(weights), -1)
        normal = nudges.T * weights @ nudges + P["SR"] * np.eye(gait.size)
        return np.linalg.solve(normal, nudges.T @ (weights * self.turns_rad)).reshape(gait.shape)


def _k(a, b):
    return _covariance(a[:, 0] @ b[:, 0].T, a[:, 1] @ b[:, 1].T, np.sum(a * a, axis=(1, 2)), np.sum(b * b, axis=(1, 2)), a.shape[2], P["L1"], P["L2"], P["W0"], P["W1"], P["W2"])


class Posterior:
    def __init__(self, model: GaitModel) -> None:
        from scipy.linalg import lapack
        self.gaits = model.gaits
        self.scale = max(float(np.sqrt(np.mean(model.worths**2))), 1e-9)
        covariance = _k(self.gaits, self.gaits)
        covariance[np.diag_indices_from(covariance)] += P["NOISE"] * (0.3 + 2 / np.maximum(model.steps, 2))
        self.whiten = lapack.dtrtri(lapack.dpotrf(covariance, lower=1, clean=1)[0], lower=1)[0]
        self.weights = self.whiten.T @ (self.whiten @ model.worths)

    def bound(self, gaits: np.ndarray, deviations: float) -> np.ndarray:
        """The expected worth plus so many standard deviations."""
        cross = _k(gaits, self.gaits)
        n = gaits.shape[2]
        posture, swing = np.sum(gaits**2, axis=2).T
        prior = _diag(posture, swing, n, P["L1"], P["L2"], P["W0"], P["W1"], P["W2"])
        variance = prior - np.sum((cross @ self.whiten.T) ** 2, axis=1)
        return cross @ self.weights + deviations * self.scale * np.sqrt(np.maximum(variance, 0.0))


@njit(cache=True, fastmath=True, inline="always")
def _one(postures, swings, squares, n, l1, l2, w0, w1, w2):
    total = w0 * (2 * swings / n) ** 2 * (1.0 + postures / n * 2)
    for sign in (1.0, -1.0):
        squared = (squares - 2.0 * (postures + sign * swings)) / n
        wide, narrow = 1.0 / (1.0 + squared / (4 * l1 * l1)), 1.0 / (1.0 + squared / (4 * l2 * l2))
        total += w1 * wide * wide + w2 * narrow * narrow
    return total


@njit(cache=True, fastmath=True)
def _covariance(postures, swings, a, b, n, l1, l2, w0, w1, w2):
    for i in range(len(a)):
        for j in range(len(b)):
            postures[i, j] = _one(postures[i, j], swings[i, j], a[i] + b[j], n, l1, l2, w0, w1, w2)
    return postures

@njit(cache=True, fastmath=True)
def _diag(p, s, n, l1, l2, w0, w1, w2):
    out = np.empty(len(p))
    for i in range(len(p)):
        out[i] = _one(p[i], s[i], 2 * (p[i] + s[i]), n, l1, l2, w0, w1, w2)
    return out
