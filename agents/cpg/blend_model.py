"""What any blend of the cycles does, from trials of some: a Gaussian process for how it departs from their mean."""

from collections.abc import Callable

import numpy as np

from ..gaussian_process import GaussianProcess, matern
from ..saved import Saved
from .loop import FORWARD, TURN

MAX_TRIALS = 240  # remembered
MIRROR = np.array([1.0, -1.0, -1.0])
# Departures are in units of the top speeds.
LENGTH = 0.45  # in blends
DEVIATION = 0.25
NOISE = 0.03
RISK_NOISE = 0.06  # more for a fall
STALE_NOISE = 0.2  # more for each cycle in the blend that has been replaced since, by its share


class BlendModel(Saved):
    """Velocities are in m/s and rad/s. A blend's risk runs from 0 for a calm one to 1 for a fall."""

    KIND = "blend-model"
    STORED = ("tops", "efforts", "departures", "staleness")
    RENAMED = {"efforts": "blends"}
    GROWS = True

    def __init__(self, is_symmetric: bool) -> None:
        self._is_symmetric = is_symmetric
        self.tops = np.zeros((3, 2, 3))  # the velocity at its cycle alone, by axis and side
        self.blends = np.zeros((0, 3))
        self.departures = np.zeros((0, 4))  # of the velocity, and then the risk
        self.staleness = np.zeros(0)

    def set_top(self, axis: int, sign: float, velocity: np.ndarray, is_new_cycle: bool) -> None:
        """Take a cycle's velocity. How a straight one veers is left to the trim."""
        self.tops[axis, int(sign < 0)] = velocity * np.eye(3)[axis] if axis == FORWARD else velocity
        self.staleness += is_new_cycle * np.maximum(sign * self.blends[:, axis], 0.0)

    def age(self) -> None:
        """Trust its trials less, since they were made in another world."""
        self.staleness += 1.0

    def add(self, blend: np.ndarray, velocity: np.ndarray, risk: float) -> None:
        """Remember a trial of a blend."""
        departure = np.append((velocity - self.mean_of_parts(blend)) / self._scales(), risk)
        self.blends = np.vstack([self.blends, blend])[-MAX_TRIALS:]
        self.departures = np.vstack([self.departures, departure])[-MAX_TRIALS:]
        self.staleness = np.append(self.staleness, 0.0)[-MAX_TRIALS:]

    def top_speeds(self) -> np.ndarray:
        """By axis and side: the speed that its cycle alone makes in its own direction."""
        return np.maximum([self.tops[axis, :, axis] * (1, -1) for axis in range(3)], 0.0)

    def mean_of_parts(self, blends: np.ndarray) -> np.ndarray:
        return np.asarray(np.maximum(blends, 0) @ self.tops[:, 0] + np.maximum(-blends, 0) @ self.tops[:, 1])

    def fitted(self) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
        """A function from blends to their velocities and risks."""
        tried, departures, noise = self._observed()
        process = GaussianProcess(tried, departures, noise / DEVIATION, matern(LENGTH))
        scales = self._scales()

        def predict(blends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            expected = process.mean(blends)
            return self.mean_of_parts(blends) + expected[:, :3] * scales, expected[:, 3].clip(0, 1)

        return predict

    def _scales(self) -> np.ndarray:
        speeds = self.top_speeds().max(axis=1)
        return np.maximum([speeds[FORWARD], speeds[FORWARD], speeds[TURN]], 1e-3)

    def _observed(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Blends, departures and their noise. The tops are exact, and a symmetric robot's trials count twice."""
        ends = np.vstack([np.eye(3), -np.eye(3)])
        blends = np.vstack([ends, self.blends])
        departures = np.vstack([np.zeros((len(ends), 4)), self.departures])
        noise = np.hypot(NOISE, STALE_NOISE * np.sqrt(self.staleness)) + self.departures[:, 3] * RISK_NOISE
        noise = np.concatenate([np.full(len(ends), 1e-3), noise])
        if not self._is_symmetric:
            return blends, departures, noise
        images = departures * np.append(MIRROR, 1.0)
        return np.vstack([blends, blends * MIRROR]), np.vstack([departures, images]), np.tile(noise, 2)
