"""Q-learning over discretised actions: the baseline that Kimura and Kobayashi argue against."""

from typing import Annotated, Any

import numpy as np
from numba import njit
from pydantic import Field

from .features import Experience
from .protocol import TaskSpec
from .tables import TableLearner, TableSettings, roulette
from .transition import Transition


class QSettings(TableSettings):
    discount: Annotated[float, Field(ge=0, lt=1)] = 0.9
    rate: Annotated[float, Field(ge=0, le=1)] = 0.3
    epsilon: Annotated[float, Field(ge=0, le=1)] = 0.2  # the share of actions drawn at random


class QLearning(TableLearner):
    KIND = "q-learning"
    Settings = QSettings

    def __init__(self, task: TaskSpec, seed: int, **settings: Any) -> None:
        self.settings = QSettings.checked(settings, "agent.")
        super().__init__(task, seed, self.settings)
        self.chosen = 0  # the last action's number
        self.entropy = 1.0  # of that choice

    def act(self, observation: Any) -> Any:
        values = self.table.values(self.table.states(observation))
        self.chosen, self.entropy = roulette(_epsilon_greedy(values, self.settings.epsilon), self.rng.random())
        return self.table.actions[self.chosen].copy()

    def learn(self, transition: Transition) -> None:
        table, settings = self.table, self.settings
        state = table.states(transition.observation)
        next_state = table.states(transition.next_observation)
        # delta = r + gamma max_a Q(s', a) - Q(s, a)
        next_value = 0.0 if transition.terminated else table.values(next_state).max()
        delta = transition.reward + settings.discount * next_value - table.values(state)[self.chosen]
        table.add(state, self.chosen, settings.rate * delta)
        experience = Experience(state, transition.reward, next_state, transition.ends_episode, self.entropy)
        table.features.update(experience, table.weights)


@njit(cache=True)
def _epsilon_greedy(values: np.ndarray, epsilon: float) -> np.ndarray:
    """Each action's probability. Tied best actions share theirs."""
    is_best = values == values.max()
    return epsilon / len(values) + (1.0 - epsilon) * is_best / is_best.sum()
