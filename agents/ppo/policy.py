"""A base gait and a network that corrects it by what it senses."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..limits import Limits
from ..network import ACTIVATIONS
from ..saved import Saved
from .controller import Controller, Runner

LARGEST = 1e6  # stands for an infinite command


class FeedbackPolicy(Saved):
    KIND = "feedback"
    STORED = ("controller", "layers", "hidden")

    def __init__(self, controller: Controller, layers: Sequence[np.ndarray], hidden: str) -> None:
        """Each layer has a row of weights for each input, then a row of biases. `hidden` names an activation."""
        self.controller = controller
        self.layers = list(layers)
        self.hidden = hidden

    @property
    def limits(self) -> Limits:
        return self.controller.gait.limits

    @property
    def period_s(self) -> float:
        return self.controller.gait.period_s

    @cached_property
    def _runner(self) -> Runner:
        return Runner(self.controller, 1)

    def reset(self) -> None:
        self._runner.reset(slice(None))

    def __call__(self, observation: Any) -> np.ndarray:
        observations = np.array(observation, float, ndmin=2)
        if not np.isfinite(observations.sum()):  # as in the exports, what is no number counts as 0
            observations = np.nan_to_num(observations, posinf=LARGEST, neginf=-LARGEST)
        x = self._runner.inputs(observations)
        for layer in self.layers[:-1]:
            x = ACTIVATIONS[self.hidden](x @ layer[:-1] + layer[-1])
        return np.asarray(self._runner.actions(x @ self.layers[-1][:-1] + self.layers[-1][-1])[0])
