"""Regression with a Gaussian process of unit variance and Matern's covariance of order 5/2."""

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.spatial.distance import cdist


class GaussianProcess:
    def __init__(self, points: np.ndarray, values: np.ndarray, noise: np.ndarray | float, length: float) -> None:
        """`values` may have a column for each of several functions. `noise` is the deviation of each row."""
        self._points = points
        self._length = length
        self._root = cholesky(self._covariance(points) + np.eye(len(points)) * np.square(noise), lower=True)
        self._weights = cho_solve((self._root, True), values)

    def mean(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(self._covariance(points) @ self._weights)

    def deviation(self, points: np.ndarray) -> np.ndarray:
        explained = solve_triangular(self._root, self._covariance(points).T, lower=True, check_finite=False)
        return np.asarray(np.sqrt(np.maximum(1.0 - np.sum(explained**2, axis=0), 0.0)))

    def _covariance(self, points: np.ndarray) -> np.ndarray:
        distance = np.sqrt(5) / self._length * cdist(points, self._points)
        return np.asarray((1 + distance + distance**2 / 3) * np.exp(-distance))
