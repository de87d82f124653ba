"""The critic: a state value that is linear in features (Kimura and Kobayashi, equations 2 to 4)."""

import numpy as np

from .features import Features
from .kernels import portable_kernel
from .saved import Saved


class Critic(Saved):
    def __init__(self, features: Features, rate: float, discount: float) -> None:
        self.features, self.rate, self.discount = features, rate, discount
        self.weights = np.zeros(features.size)

    def learn(self, state: np.ndarray, reward: float, next_state: np.ndarray, terminated: bool) -> float:
        """Learn from a transition, and return its TD error."""
        discount = 0.0 if terminated else self.discount
        return float(
            _td_update(self.weights, *self.features(state), reward, *self.features(next_state), discount, self.rate)
        )


@portable_kernel
def _td_update(
    w: np.ndarray,
    active: np.ndarray,
    x: np.ndarray,
    reward: float,
    next_active: np.ndarray,
    next_x: np.ndarray,
    gamma: float,
    alpha: float,
) -> float:
    """V = w . x (2); delta = r + gamma V(s') - V(s) (figure 1); w += alpha delta x (4).

    The step is divided by |x|^2, which the paper keeps at 1, so that alpha means the same for all features.
    """
    value, next_value, norm_squared = 0.0, 0.0, 0.0
    for k in range(len(active)):
        value += w[active[k]] * x[k]
        next_value += w[next_active[k]] * next_x[k]
        norm_squared += x[k] * x[k]
    delta = reward + gamma * next_value - value
    for k in range(len(active)):
        w[active[k]] += alpha * delta * x[k] / max(norm_squared, 0.1)
    return delta
