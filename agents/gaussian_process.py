"""Regression with a Gaussian process."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.spatial.distance import cdist

Covariance = Callable[[np.ndarray, np.ndarray], np.ndarray]  # between each of some points and each of some others


def matern(length: float) -> Covariance:
    """Matern's covariance of order 5/2, with a variance of 1."""

    def covariance(points: np.ndarray, others: np.ndarray) -> np.ndarray:
        distance = np.sqrt(5) / length * cdist(points, others)
        return np.asarray((1 + distance + distance**2 / 3) * np.exp(-distance))

    return covariance


class GaussianProcess:
    def __init__(
        self, points: np.ndarray, values: np.ndarray, noise: np.ndarray | float, covariance: Covariance
    ) -> None:
        """`values` may have a column for each of several functions. `noise` is the deviation of each row."""
        self._points = points
        self._covariance = covariance
        prior = covariance(points, points)
        self._root = cholesky(prior + np.eye(len(points)) * np.square(noise), lower=True, check_finite=False)
        self._weights = cho_solve((self._root, True), values, check_finite=False)
        self.fitted = prior @ self._weights  # the values, without their noise

    def mean(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(self._covariance(points, self._points) @ self._weights)

    def mean_and_deviation(
        self, points: np.ndarray, variance: np.ndarray | float = 1.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """`variance` is that of the prior at each point."""
        cross = self._covariance(points, self._points)
        explained = solve_triangular(self._root, cross.T, lower=True, check_finite=False)
        return cross @ self._weights, np.sqrt(np.maximum(variance - np.sum(explained**2, axis=0), 0.0))
