"""What the learners over discrete actions share: a weight for each feature and action."""

import copy
import math
from typing import Annotated, Any, ClassVar

import numpy as np
from numba import njit
from pydantic import Field

from quadruped.errors import InputError

from .features import FEATURES, Features, FeatureSettings
from .protocol import Policy, TaskSpec
from .saved import Saved
from .spaces import States, action_table

MAX_WEIGHTS = 2**21


class TableSettings(FeatureSettings):
    levels: Annotated[int, Field(ge=2, le=4096)] = 2  # of each joint's target


class GreedyPolicy(Saved):
    """Takes the action with the highest value, which is linear in features."""

    KIND = "greedy"
    STORED = ("states", "features", "actions", "weights")

    def __init__(self, states: States, features: Features, actions: np.ndarray) -> None:
        if features.size * len(actions) > MAX_WEIGHTS:
            raise InputError(
                f"{features.size:,} features times {len(actions):,} actions are over the limit of {MAX_WEIGHTS:,} "
                "weights. Tables do not scale to this many joints; use an actor-critic or the planner."
            )
        self.states = states
        self.features = features
        self.actions = actions
        self.weights = np.zeros((features.size, len(actions)))

    def __call__(self, observation: Any) -> Any:
        return self.actions[self.values(self.states(observation)).argmax()].copy()

    def values(self, state: np.ndarray) -> np.ndarray:
        """The value of each action in a state."""
        x = self.features(state)
        return np.asarray(x.values @ self.weights[x.numbers])

    def add(self, state: np.ndarray, action: int, amount: float) -> None:
        """Raise the value of an action in a state by `amount`."""
        x = self.features(state)
        np.add.at(self.weights[:, action], x.numbers, amount * x.unit_step())


class TableLearner(Saved):
    STORED: ClassVar[tuple[str, ...]] = ("rng", "table")

    def __init__(self, task: TaskSpec, seed: int, settings: TableSettings) -> None:
        self.rng = np.random.default_rng(seed)
        states = States(task.observation_space)
        features = FEATURES[settings.critic](states, settings, self.rng)
        self.table = GreedyPolicy(states, features, action_table(task.action_space, settings.levels))

    def policy(self) -> Policy:
        return copy.deepcopy(self.table)

    def start_from(self, parent: object, policy: Policy) -> None:
        self.take_over(parent, "table")


@njit(cache=True)
def roulette(weights: np.ndarray, uniform: float) -> tuple[int, float]:
    """An action drawn in proportion to its weight, and the residual entropy of that choice.

    I(s) = -sum p log p / log(number of actions) is Arifuku, Kajikawa and Nomura's equation 1.
    """
    total = weights.sum()
    chosen = 0
    entropy = 0.0
    below = 0.0  # the probability of the actions so far
    for action in range(len(weights)):
        p = weights[action] / total
        if p > 0.0:
            entropy -= p * math.log(p)
            if below <= uniform:
                chosen = action
            below += p
    return chosen, entropy / math.log(max(len(weights), 2))
