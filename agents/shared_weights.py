"""One set of actor weights for a robot's left and right."""

import numpy as np

from quadruped.errors import InputError

from .actor import GaussianActor
from .features import Linear
from .protocol import TaskSpec


class SharedWeights:
    """Keeps the action in a mirrored state the mirror image of the action, by pairing each weight with a twin."""

    def __init__(self, task: TaskSpec, actor: GaussianActor) -> None:
        order, sign = task.mirror_order, task.mirror_sign
        seen_order, seen_sign = task.observation_mirror_order, task.observation_mirror_sign
        if order is None or sign is None or seen_order is None or seen_sign is None:
            raise InputError("agent.mirror needs a robot and a task whose left and right are alike. Leave it out.")
        if not isinstance(actor.features, Linear) or actor.theta.shape[1] != len(order):
            raise InputError("agent.mirror needs a linear actor that is not a mixture. Leave it out.")
        # The rows are for the observed numbers, the constant feature and the deviations.
        rows = np.concatenate([seen_order, np.arange(len(seen_order), len(actor.theta))])
        self._twins = rows[:, None] * len(order) + order
        self._signs = np.vstack([np.outer([*seen_sign, 1.0], sign), np.ones(len(order))])

    def average(self, theta: np.ndarray) -> None:
        """Give each weight and its twin their mean, in place."""
        theta += self._signs * theta.take(self._twins)
        theta *= 0.5
