"""A neural network policy as plain arrays, so that playing it needs neither PyTorch nor pickle."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box

from quadruped.errors import InputError

from .saved import Saved
from .spaces import BoxActions

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
    "clip": lambda x: x.clip(-1, 1),
}


def inputs_of(space: Space[Any]) -> int:
    if not isinstance(space, Box):
        raise InputError(f"sac and ppo observe Box spaces here, not {space}.")
    return math.prod(space.shape)


class NetworkPolicy(Saved):
    KIND = "network"
    STORED = ("actions", "layers", "hidden", "output")
    RENAMED = {"layers": "weights"}

    def __init__(self, actions: BoxActions, weights: Sequence[np.ndarray], hidden: str, output: str) -> None:
        """Each layer's weights have a row for each input, then a row of biases. The rest name activations."""
        self.actions = actions
        self.weights = list(weights)
        self.hidden = hidden
        self.output = output

    @property
    def layers(self) -> list[tuple[np.ndarray, str]]:
        """Each layer's weights and activation."""
        activations = [self.hidden] * (len(self.weights) - 1) + [self.output]
        return list(zip(self.weights, activations))

    def __call__(self, observation: Any) -> np.ndarray:
        x = np.ravel(observation).astype(float)
        for weights, activation in self.layers:
            x = ACTIVATIONS[activation](x @ weights[:-1] + weights[-1])
        return self.actions(x)
