"""What the learners over discrete actions share: a weight for each feature and action."""

import copy
import math
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from quadruped.errors import InputError

from .features import FEATURES, FeatureName, Features, FeatureSettings
from .kernels import kernel
from .protocol import Policy, Task
from .saved import Saved
from .spaces import States, action_table

MAX_WEIGHTS = 2**21


class TableSettings(FeatureSettings):
    critic: FeatureName = "grid"
    levels: Annotated[int, Field(ge=2, le=4096)] = 2  # of each joint's target


class GreedyPolicy(Saved):
    def __init__(self, states: States, features: Features, actions: np.ndarray) -> None:
        if features.size * len(actions) > MAX_WEIGHTS:
            raise InputError(
                f"{features.size:,} features times {len(actions):,} actions are over the limit of {MAX_WEIGHTS:,} "
                "weights. Tables do not scale to this many joints; use an actor-critic or the planner."
            )
        self.states, self.features, self.actions = states, features, actions
        self.weights = np.zeros((features.size, len(actions)))

    def __call__(self, observation: Any) -> Any:
        return self.actions[self.values(self.states(observation)).argmax()].copy()

    def values(self, state: np.ndarray) -> np.ndarray:
        return np.asarray(_weighted_sum(self.weights, *self.features(state)))

    def add(self, state: np.ndarray, action: int, amount: float) -> None:
        """Raise the value of an action in a state by `amount`."""
        _add(self.weights, *self.features(state), action, amount)


class TableLearner(Saved):
    def __init__(self, task: Task, seed: int, settings: TableSettings) -> None:
        self.rng = np.random.default_rng(seed)
        states = States(task.observation_space)
        features = FEATURES[settings.critic](states, settings, self.rng)
        self.table = GreedyPolicy(states, features, action_table(task.action_space, settings.levels))

    def policy(self) -> Policy:
        return copy.deepcopy(self.table)


@kernel
def _weighted_sum(weights: np.ndarray, active: np.ndarray, x: np.ndarray) -> np.ndarray:
    values = np.zeros(weights.shape[1])
    for k in range(len(active)):
        for action in range(len(values)):
            values[action] += weights[active[k], action] * x[k]
    return values


@kernel
def _add(weights: np.ndarray, active: np.ndarray, x: np.ndarray, action: int, amount: float) -> None:
    norm_squared = max(np.sum(x * x), 0.1)
    for k in range(len(active)):
        weights[active[k], action] += amount * x[k] / norm_squared


@kernel
def roulette(weights: np.ndarray, uniform: float) -> tuple[int, float]:
    """An action drawn in proportion to its weight, and the residual entropy of that choice.

    I(s) = -sum p log p / log(number of actions) is Arifuku, Kajikawa and Nomura's equation 1.
    """
    total, entropy, chosen, below = weights.sum(), 0.0, 0, 0.0
    for action in range(len(weights)):
        p = weights[action] / total
        if p > 0.0:
            entropy -= p * math.log(p)
            if below <= uniform:
                chosen = action
            below += p
    return chosen, entropy / math.log(max(len(weights), 2))
