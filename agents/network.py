"""A neural network policy as plain arrays, so that playing it needs neither PyTorch nor pickle."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .saved import Saved
from .spaces import BoxActions


class NetworkPolicy(Saved):
    def __init__(self, actions: BoxActions, layers: Sequence[np.ndarray], hidden: str, output: str) -> None:
        """Each layer has a row for each input, then a row of biases. Activations are relu, tanh or clip."""
        self.actions, self.depth, self.hidden, self.output = actions, len(layers), hidden, output
        vars(self).update({f"layer{index}": layer for index, layer in enumerate(layers)})

    @property
    def layers(self) -> list[tuple[np.ndarray, str]]:
        last = self.depth - 1
        return [(getattr(self, f"layer{i}"), self.output if i == last else self.hidden) for i in range(self.depth)]

    def __call__(self, observation: Any) -> np.ndarray:
        x = np.ravel(observation).astype(float)
        for layer, activation in self.layers:
            x = x @ layer[:-1] + layer[-1]
            x = np.tanh(x) if activation == "tanh" else x.clip(*((0, None) if activation == "relu" else (-1, 1)))
        return self.actions(x)
