"""The natural actor-critic: the policy moves along the weights of a critic on compatible features."""

from typing import Any

import numpy as np

from .actor_critic import ActorCritic, ActorCriticSettings, Rate, Share, fade
from .protocol import TaskSpec

FORGETTING = 0.02  # of the advantage weights each step, since the policy that they describe is changing


class NaturalSettings(ActorCriticSettings):
    advantage_rate: Share = 0.05
    actor_rate: Rate = 0.15
    sigma_rate: Rate = 0.005
    sigma_squared: bool = False  # the natural gradient needs no such remedy


class NaturalActorCritic(ActorCritic):
    KIND = "natural-actor-critic"
    STORED = (*ActorCritic.STORED, "advantage")
    RENAMED = {"advantage": "u"}
    Settings = NaturalSettings
    settings: NaturalSettings
    mirror_defaults = {}

    def __init__(self, task: TaskSpec, seed: int, **settings: Any) -> None:
        super().__init__(task, seed, **settings)
        self.psi = np.zeros_like(self.trace)  # d ln pi / d theta of the last action
        self.u = np.zeros_like(self.trace)  # the advantage is u . psi

    def act(self, observation: Any) -> np.ndarray:
        self.psi = np.zeros_like(self.trace)
        point = self.actor.explore(self.actor.states(observation), self.rng, self.psi)
        self.trace += self.psi
        return self.actor.actions(point)

    def policy_gradient(self, delta: float) -> np.ndarray:
        """Fit delta by u . psi. At the fit, u is the natural gradient."""
        alpha = self.settings.advantage_rate
        step = alpha / (1.0 + alpha * np.vdot(self.psi, self.psi))  # the implicit step, which cannot overshoot
        predicted = np.vdot(self.u, self.psi)
        gradient = self.u + step * (delta * self.trace - predicted * self.psi)
        self.u = gradient.copy()
        fade(self.u, 1.0 - FORGETTING)
        return np.asarray(gradient)
