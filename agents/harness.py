"""The plain way in which a network meets an environment: it is given the observation, and gives the action."""

import numpy as np

from .practice import Sight, Steps
from .spaces import BoxActions


class PlainHarness:
    def __init__(self, actions: BoxActions, rest: np.ndarray | float = 0.0, scale: np.ndarray | float = 1.0) -> None:
        """An action, from -1 to 1, is `rest` plus `scale` times the network's output."""
        self._actions = actions
        self._rest = rest
        self._scale = scale
        self.most_output = float(np.max((1 + np.abs(rest)) / scale))

    def inputs(self, sight: Sight, copies: np.ndarray | None = None) -> np.ndarray:
        return np.hstack(sight)

    def actions(self, outputs: np.ndarray) -> np.ndarray:
        return self._actions(np.clip(self._rest + self._scale * outputs, -1, 1))

    def rewards(self, steps: Steps) -> np.ndarray:
        return steps.rewards
