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
        if order is None or sign is None:
            raise InputError("agent.mirror needs a robot whose left and right are alike. Leave it out.")
        if not isinstance(actor.features, Linear) or actor.theta.shape[1] != len(order):
            raise InputError("agent.mirror needs a linear actor that is not a mixture. Leave it out.")
        # The rows are for the joint angles, any other sensors, the constant feature and the deviations.
        rows = np.concatenate([order, np.arange(len(order), len(actor.theta))])
        self._twins = rows[:, None] * len(order) + order
        self._signs = np.vstack([np.outer([*sign, *task.sensor_mirror_sign, 1.0], sign), np.ones(len(order))])

    def average(self, theta: np.ndarray) -> None:
        """Give each weight and its twin their mean, in place."""
        theta += self._signs * theta.take(self._twins)
        theta *= 0.5
