"""Q-learning over discretised actions: the baseline that Kimura and Kobayashi argue against."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from .features import Experience
from .kernels import kernel
from .protocol import Task, Transition
from .tables import TableLearner, TableSettings, roulette


class QSettings(TableSettings):
    discount: Annotated[float, Field(ge=0, lt=1)] = 0.9
    rate: Annotated[float, Field(ge=0, le=1)] = 0.3
    epsilon: Annotated[float, Field(ge=0, le=1)] = 0.2  # the share of actions drawn at random


class QLearning(TableLearner):
    Settings = QSettings

    def __init__(self, task: Task, seed: int, **settings: Any) -> None:
        self.settings = QSettings.checked(settings, "agent.")
        super().__init__(task, seed, self.settings)
        self.chosen, self.entropy = 0, 1.0

    def act(self, observation: Any) -> Any:
        values = self.table.values(self.table.states(observation))
        self.chosen, self.entropy = roulette(_epsilon_greedy(values, self.settings.epsilon), self.rng.random())
        return self.table.actions[self.chosen].copy()

    def learn(self, transition: Transition) -> None:
        table, settings = self.table, self.settings
        state, next_state = table.states(transition.observation), table.states(transition.next_observation)
        discount = 0.0 if transition.terminated else settings.discount
        delta = _td_error(table.values(state)[self.chosen], transition.reward, discount, table.values(next_state))
        table.add(state, self.chosen, settings.rate * delta)
        ended = transition.terminated or transition.truncated
        table.features.update(Experience(state, transition.reward, next_state, ended, self.entropy), table.weights)


@kernel
def _epsilon_greedy(values: np.ndarray, epsilon: float) -> np.ndarray:
    """Each action's probability. Tied best actions share theirs."""
    is_best = values == values.max()
    return epsilon / len(values) + (1.0 - epsilon) * is_best / is_best.sum()


@kernel
def _td_error(value: float, reward: float, gamma: float, next_values: np.ndarray) -> float:
    """delta = r + gamma max_a Q(s', a) - Q(s, a)."""
    return float(reward + gamma * next_values.max() - value)
