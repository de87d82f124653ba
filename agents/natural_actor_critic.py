"""The natural actor-critic: the policy moves along the weights of a critic on compatible features."""

from typing import Any

import numpy as np

from .actor_critic import ActorCritic, ActorCriticSettings, Rate, Share, ascend
from .kernels import kernel
from .protocol import Task

FORGETTING = 0.02  # of the advantage weights each step, since the policy that they describe is changing


class NaturalSettings(ActorCriticSettings):
    advantage_rate: Share = 0.05
    actor_rate: Rate = 0.15
    sigma_rate: Rate = 0.005
    sigma_squared: bool = False  # the natural gradient needs no such remedy


class NaturalActorCritic(ActorCritic):
    Settings = NaturalSettings
    settings: NaturalSettings
    mirror_defaults = {}

    def __init__(self, task: Task, seed: int, **settings: Any) -> None:
        super().__init__(task, seed, **settings)
        self.eligibility, self.advantage = np.zeros_like(self.trace), np.zeros_like(self.trace)

    def act(self, observation: Any) -> np.ndarray:
        actor = self.actor
        return actor.actions(actor.explore(actor.states(observation), self.rng, self.eligibility))

    def reinforce(self, delta: float, trace_decay: float) -> None:
        settings = self.settings
        fit_advantage(self.advantage, self.eligibility, self.trace, delta, settings.advantage_rate, trace_decay)
        ascend(self.actor.theta, self.advantage, self.actor_rate(), settings.sigma_rate, 1.0 - FORGETTING)


@kernel
def fit_advantage(w: np.ndarray, psi: np.ndarray, trace: np.ndarray, delta: float, alpha: float, decay: float) -> None:
    """Fit delta by w . psi, where psi = d ln pi / d theta. At the fit, w is the natural gradient.

    w += alpha (delta z - (w . psi) psi), with z the trace of psi. Clears psi.
    """
    w, psi, trace = w.reshape(-1), psi.reshape(-1), trace.reshape(-1)
    predicted, norm_squared = 0.0, 0.0
    for i in range(len(w)):
        predicted += w[i] * psi[i]
        norm_squared += psi[i] * psi[i]
    step = alpha / (1.0 + alpha * norm_squared)  # the implicit step, which cannot overshoot
    for i in range(len(w)):
        z = trace[i] + psi[i]
        w[i] += step * (delta * z - predicted * psi[i])
        trace[i], psi[i] = decay * z if abs(z) > 1e-30 else 0.0, 0.0
