"""One bounded Gaussian actor a joint (Kimura and Kobayashi, section 2.3).

The parameters `theta` have a column for each joint. With features x,

    mu = tanh(theta[:-1] . x)        sigma = low + (high - low) * logistic(theta[-1])

A draw outside -1 to 1 is thrown away and drawn again, which makes the policy a truncated normal.
"""

import math

import numpy as np

from .kernels import kernel, portable_kernel

DRAWS = 6  # for each joint and action
MAX_EXPONENT = 700.0  # beyond it, Python's exp raises an error
ROOT_2, ROOT_2_PI = math.sqrt(2.0), math.sqrt(2.0 * math.pi)


@portable_kernel
def _cdf(z: float) -> float:
    return 0.5 * math.erfc(-z / ROOT_2)


@portable_kernel
def _pdf(z: float) -> float:
    return math.exp(-0.5 * z * z) / ROOT_2_PI


@portable_kernel
def moments(theta: np.ndarray, active: np.ndarray, x: np.ndarray, low: float, high: float) -> np.ndarray:
    """A row of mu and a row of sigma."""
    result = np.zeros((2, theta.shape[1]))
    for joint in range(theta.shape[1]):
        total = 0.0
        for k in range(len(active)):
            total += theta[active[k], joint] * x[k]
        result[0, joint] = math.tanh(total)
        result[1, joint] = low + (high - low) / (1.0 + math.exp(min(-theta[-1, joint], MAX_EXPONENT)))
    return result


@portable_kernel
def mean_action(mu_sigma: np.ndarray) -> np.ndarray:
    """The mean of the draws, which the bounds pull inward from mu."""
    action = np.empty(mu_sigma.shape[1])
    for joint in range(len(action)):
        mu, sigma = mu_sigma[0, joint], mu_sigma[1, joint]
        lo, hi = (-1.0 - mu) / sigma, (1.0 - mu) / sigma
        action[joint] = mu + sigma * (_pdf(lo) - _pdf(hi)) / (_cdf(hi) - _cdf(lo))
    return action


@portable_kernel
def _bounded_draw(mu: float, sigma: float, normals: np.ndarray) -> float:
    for k in range(len(normals) - 1):
        if -1.0 <= mu + sigma * normals[k] <= 1.0:
            return mu + sigma * normals[k]
    # Rather than draw without end, invert the same distribution at the last number's quantile.
    start = _cdf((-1.0 - mu) / sigma)
    quantile = start + _cdf(normals[-1]) * (_cdf((1.0 - mu) / sigma) - start)
    below, above = -1.0, 1.0
    for _ in range(40):
        middle = (below + above) / 2.0
        if _cdf((middle - mu) / sigma) < quantile:
            below = middle
        else:
            above = middle
    return below


@portable_kernel
def sample(mu_sigma: np.ndarray, normals: np.ndarray, resample: bool) -> np.ndarray:
    """An action (equation 5), from a row of standard normal numbers for each joint."""
    action = np.empty(len(normals))
    for joint in range(len(action)):
        mu, sigma = mu_sigma[0, joint], mu_sigma[1, joint]
        if resample:
            action[joint] = _bounded_draw(mu, sigma, normals[joint])
        else:
            action[joint] = min(max(mu + sigma * normals[joint, 0], -1.0), 1.0)
    return action


@kernel
def log_density(mu_sigma: np.ndarray, action: np.ndarray, truncation: bool) -> float:
    total = 0.0
    for joint in range(len(action)):
        mu, sigma = mu_sigma[0, joint], mu_sigma[1, joint]
        total -= 0.5 * ((action[joint] - mu) / sigma) ** 2 + math.log(sigma * ROOT_2_PI)
        if truncation:
            total -= math.log(_cdf((1.0 - mu) / sigma) - _cdf((-1.0 - mu) / sigma))
    return total


@portable_kernel
def add_eligibility(
    total: np.ndarray,
    weight: float,
    mu_sigma: np.ndarray,
    action: np.ndarray,
    active: np.ndarray,
    x: np.ndarray,
    low: float,
    high: float,
    truncation: bool,
    sigma_squared: bool,
) -> None:
    """Add `weight` times d ln pi / d theta to `total`, which has the shape of theta."""
    for joint in range(len(action)):
        a, mu, sigma = action[joint], mu_sigma[0, joint], mu_sigma[1, joint]
        variance = sigma * sigma
        by_mu = (a - mu) / variance  # equation 6
        by_sigma = ((a - mu) * (a - mu) - variance) / (variance * sigma)  # equation 7
        if truncation:  # the gradient of -ln(Phi(hi) - Phi(lo))
            lo, hi = (-1.0 - mu) / sigma, (1.0 - mu) / sigma
            scale = sigma * (_cdf(hi) - _cdf(lo))
            by_mu += (_pdf(hi) - _pdf(lo)) / scale
            by_sigma += (hi * _pdf(hi) - lo * _pdf(lo)) / scale
        step = weight * variance if sigma_squared else weight  # 6 and 7 diverge as sigma shrinks
        for k in range(len(active)):
            total[active[k], joint] += step * by_mu * (1.0 - mu * mu) * x[k]
        total[-1, joint] += step * by_sigma * (sigma - low) * (high - sigma) / (high - low)
