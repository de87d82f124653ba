"""Profit Sharing with roulette selection (Arifuku, Kajikawa and Nomura, section 3.1).

With `critic="clustered"` it is the paper's proposed method, and with the default grid its baseline.
"""

from typing import Annotated, Any

import numpy as np
from numba import njit
from pydantic import Field

from .features import Experience
from .protocol import TaskSpec
from .tables import TableLearner, TableSettings, roulette
from .transition import Transition

MAX_EPISODE_STEPS = 1000  # a longer episode is shared out in parts
LEAST_WEIGHT_SHARE = 0.01  # of the first weight; negative rewards never rule an action out


class ProfitSharingSettings(TableSettings):
    decay: Annotated[float, Field(ge=0, le=1)] = 0.5  # of a reward's credit, for each step before it
    first_weight: Annotated[float, Field(gt=0)] = 0.01


class ProfitSharing(TableLearner):
    KIND = "profit-sharing"
    STORED = (*TableLearner.STORED, "steps", "states", "chosen", "rewards", "entropies", "residual_entropy")
    Settings = ProfitSharingSettings

    def __init__(self, task: TaskSpec, seed: int, **settings: Any) -> None:
        self.settings = ProfitSharingSettings.checked(settings, "agent.")
        super().__init__(task, seed, self.settings)
        self.steps = 0
        self.states = np.zeros((MAX_EPISODE_STEPS + 1, len(self.table.states)))
        self.chosen = np.zeros(MAX_EPISODE_STEPS, np.int64)
        self.rewards = np.zeros(MAX_EPISODE_STEPS)
        self.entropies = np.zeros(MAX_EPISODE_STEPS)
        self.residual_entropy = 1.0  # of the last episode (equation 2)

    def act(self, observation: Any) -> Any:
        step = self.steps
        state = self.states[step] = self.table.states(observation)
        weights = _rule_weights(self.table.values(state), self.settings.first_weight)
        self.chosen[step], self.entropies[step] = roulette(weights, self.rng.random())
        return self.table.actions[self.chosen[step]].copy()

    def learn(self, transition: Transition) -> None:
        self.rewards[self.steps] = transition.reward
        self.steps += 1
        if not (transition.ends_episode or self.steps == MAX_EPISODE_STEPS):
            return
        table, states, steps = self.table, self.states, self.steps
        states[steps] = table.states(transition.next_observation)
        for step, credit in enumerate(_credits(self.rewards[:steps], self.settings.decay).tolist()):
            table.add(states[step], self.chosen[step], credit)
            if table.features.adapts:
                experience = Experience(states[step], credit, states[step + 1], step == steps - 1, self.entropies[step])
                table.features.update(experience, table.weights)
        self.residual_entropy = float(self.entropies[:steps].mean())
        self.steps = 0


@njit(cache=True)
def _rule_weights(credits: np.ndarray, first_weight: float) -> np.ndarray:
    return np.maximum(first_weight + credits, LEAST_WEIGHT_SHARE * first_weight)


@njit(cache=True)
def _credits(rewards: np.ndarray, decay: float) -> np.ndarray:
    """Each rule's share of the rewards that came after it: the sum of decay^k r(t + k)."""
    credits = rewards.copy()
    for step in range(len(rewards) - 2, -1, -1):
        credits[step] += decay * credits[step + 1]
    return credits
