"""One bounded Gaussian actor a joint (Kimura and Kobayashi, section 2.3).

The parameters `theta` have a column for each joint. With features x,

    mu = tanh(theta[:-1] . x)        sigma = low + (high - low) * logistic(theta[-1])

A draw outside -1 to 1 is thrown away and drawn again, which makes the policy a truncated normal.
"""

import math

import numpy as np
from numba import njit

DRAWS = 6  # for each joint and action
ROOT_2 = math.sqrt(2.0)
ROOT_2_PI = math.sqrt(2.0 * math.pi)


@njit(cache=True)
def _cdf(z: float) -> float:
    return 0.5 * math.erfc(-z / ROOT_2)


@njit(cache=True)
def _pdf(z: float) -> float:
    return math.exp(-0.5 * z * z) / ROOT_2_PI


@njit(cache=True)
def _bounds(mu: float, sigma: float) -> tuple[float, float]:
    """-1 and 1, in deviations from mu."""
    return (-1.0 - mu) / sigma, (1.0 - mu) / sigma


@njit(cache=True)
def moments(theta: np.ndarray, active: np.ndarray, x: np.ndarray, sigma_range: np.ndarray) -> np.ndarray:
    """A row of mu and a row of sigma."""
    low, high = sigma_range
    mu_sigma = np.zeros((2, theta.shape[1]))
    for joint in range(theta.shape[1]):
        theta_dot_x = 0.0
        for k in range(len(active)):
            theta_dot_x += theta[active[k], joint] * x[k]
        mu_sigma[0, joint] = math.tanh(theta_dot_x)
        mu_sigma[1, joint] = low + (high - low) / (1.0 + math.exp(-theta[-1, joint]))
    return mu_sigma


@njit(cache=True)
def mean_action(mu_sigma: np.ndarray) -> np.ndarray:
    """The mean of the draws, which the bounds pull inward from mu."""
    action = np.empty(mu_sigma.shape[1])
    for joint in range(len(action)):
        mu, sigma = mu_sigma[:, joint]
        lo, hi = _bounds(mu, sigma)
        action[joint] = mu + sigma * (_pdf(lo) - _pdf(hi)) / (_cdf(hi) - _cdf(lo))
    return action


@njit(cache=True)
def _bounded_draw(mu: float, sigma: float, normals: np.ndarray) -> float:
    for k in range(len(normals) - 1):
        if -1.0 <= mu + sigma * normals[k] <= 1.0:
            return mu + sigma * normals[k]
    # Rather than draw without end, invert the same distribution at the last number's quantile.
    lo, hi = _bounds(mu, sigma)
    quantile = _cdf(lo) + _cdf(normals[-1]) * (_cdf(hi) - _cdf(lo))
    below, above = -1.0, 1.0
    for _ in range(40):
        middle = (below + above) / 2.0
        if _cdf((middle - mu) / sigma) < quantile:
            below = middle
        else:
            above = middle
    return below


@njit(cache=True)
def sample(mu_sigma: np.ndarray, normals: np.ndarray, resample: bool) -> np.ndarray:
    """An action (equation 5), from a row of standard normal numbers for each joint."""
    action = np.empty(len(normals))
    for joint in range(len(action)):
        mu, sigma = mu_sigma[:, joint]
        if resample:
            action[joint] = _bounded_draw(mu, sigma, normals[joint])
        else:
            action[joint] = min(max(mu + sigma * normals[joint, 0], -1.0), 1.0)
    return action


@njit(cache=True)
def log_density(mu_sigma: np.ndarray, action: np.ndarray, truncation: bool) -> float:
    """ln pi at the action."""
    total = 0.0
    for joint in range(len(action)):
        mu, sigma = mu_sigma[:, joint]
        total -= 0.5 * ((action[joint] - mu) / sigma) ** 2 + math.log(sigma * ROOT_2_PI)
        if truncation:
            lo, hi = _bounds(mu, sigma)
            total -= math.log(_cdf(hi) - _cdf(lo))
    return total


@njit(cache=True)
def eligibility(mu_sigma: np.ndarray, action: np.ndarray, truncation: bool) -> np.ndarray:
    """A row of d ln pi / d mu and a row of d ln pi / d sigma."""
    slopes = np.empty_like(mu_sigma)
    for joint in range(len(action)):
        mu, sigma = mu_sigma[:, joint]
        a = action[joint]
        slopes[0, joint] = (a - mu) / sigma**2  # equation 6
        slopes[1, joint] = ((a - mu) ** 2 - sigma**2) / sigma**3  # equation 7
        if truncation:  # the gradient of -ln(Phi(hi) - Phi(lo))
            lo, hi = _bounds(mu, sigma)
            scale = sigma * (_cdf(hi) - _cdf(lo))
            slopes[0, joint] += (_pdf(hi) - _pdf(lo)) / scale
            slopes[1, joint] += (hi * _pdf(hi) - lo * _pdf(lo)) / scale
    return slopes


@njit(cache=True)
def squashing_slopes(mu_sigma: np.ndarray, sigma_range: np.ndarray) -> np.ndarray:
    """The slopes of the tanh that gave each mu, and of the logistic that gave each sigma."""
    low, high = sigma_range
    slopes = np.empty_like(mu_sigma)
    for joint in range(mu_sigma.shape[1]):
        mu, sigma = mu_sigma[:, joint]
        slopes[0, joint] = 1.0 - mu * mu
        slopes[1, joint] = (sigma - low) * (high - sigma) / (high - low)
    return slopes


@njit(cache=True)
def add_eligibility(total: np.ndarray, slopes: np.ndarray, active: np.ndarray, x: np.ndarray) -> None:
    """Add d ln pi / d theta to `total`, from the slopes by theta[:-1] . x and by theta[-1]."""
    for joint in range(slopes.shape[1]):
        for k in range(len(active)):
            total[active[k], joint] += slopes[0, joint] * x[k]
        total[-1, joint] += slopes[1, joint]
