"""An actor-critic whose policy is a mixture of normals, for states with several good actions."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from . import gaussian
from .actor import GaussianActor
from .actor_critic import ActorCritic, ActorCriticSettings, Rate
from .features import FEATURES, Features
from .kernels import kernel
from .spaces import BoxActions, States

MAX_LOGIT = 1.5  # bounded, so that no component is starved of draws
# The components' first means. A small bias feature is slow to unlearn its offset, so it gets a small one.
APART, LEAST_APART = 0.2, 0.03


class MixtureSettings(ActorCriticSettings):
    components: Annotated[int, Field(ge=2, le=8)] = 2
    actor_rate: Rate = 1.2  # the components share each step


class MixtureActor(GaussianActor):
    """pi = sum_k p_k pi_k, with p = softmax(MAX_LOGIT tanh(theta . x)).

    `theta` has the joints' columns for each component in turn, and then a column for each p_k.
    """

    def __init__(
        self,
        states: States,
        actions: BoxActions,
        features: Features,
        settings: MixtureSettings,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(states, actions, features, settings)
        self.components = count = settings.components
        self.theta = np.hstack([np.tile(self.theta, count), np.zeros((len(self.theta), count))])
        # Components that start alike would stay alike.
        active, x = features(np.zeros(len(states)))
        apart = max(LEAST_APART, APART * float(np.linalg.norm(x)))
        means = np.outer(np.linspace(-apart, apart, count), rng.choice([-1, 1], len(actions)))
        self.theta[active, :-count] = np.outer(x / max(x @ x, 1e-6), means)

    def mixture(self, active: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each component's mu and sigma, and the gates: tanh(theta . x) for each p_k."""
        moments = gaussian.moments(self.theta, active, x, self.sigma_min, self.sigma_max)
        count = self.components
        return moments[:, :-count].reshape(2, count, -1).transpose(1, 0, 2).copy(), moments[0, -count:]

    def __call__(self, observation: Any) -> np.ndarray:
        """The mean of the likeliest component. The mixture's own mean could fall between two peaks."""
        parts, gates = self.mixture(*self.features(self.states(observation)))
        return self.without_noise(parts[np.argmax(gates)])

    def explore(self, state: np.ndarray, rng: np.random.Generator, trace: np.ndarray) -> np.ndarray:
        active, x = self.features(state)
        parts, gates = self.mixture(active, x)
        joints, low, high = len(self.actions), self.sigma_min, self.sigma_max
        chosen = np.argmax(MAX_LOGIT * gates + rng.gumbel(size=self.components))  # a draw from the softmax
        point = gaussian.sample(parts[chosen], rng.standard_normal((joints, gaussian.DRAWS)), self.resample)
        log_densities = np.array([gaussian.log_density(part, point, self.truncation) for part in parts])
        shares = _add_gate_eligibility(trace, gates, log_densities, active, x)
        for k, part in enumerate(parts):
            columns = trace[:, k * joints : (k + 1) * joints]
            gaussian.add_eligibility(
                columns, shares[k], part, point, active, x, low, high, self.truncation, self.sigma_squared
            )
        return np.asarray(point)

    def sigmas(self) -> np.ndarray:
        return super().sigmas()[: -self.components]


@kernel
def _softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max())
    return weights / weights.sum()


@kernel
def _add_gate_eligibility(
    total: np.ndarray, gates: np.ndarray, log_densities: np.ndarray, active: np.ndarray, x: np.ndarray
) -> np.ndarray:
    """d ln pi / d logit_k = r_k - p_k. Returns r, each component's share of the density at the action."""
    priors, shares = _softmax(MAX_LOGIT * gates), _softmax(MAX_LOGIT * gates + log_densities)
    for k in range(len(gates)):
        for i in range(len(active)):
            total[active[i], k - len(gates)] += (shares[k] - priors[k]) * MAX_LOGIT * (1.0 - gates[k] ** 2) * x[i]
    return shares


class MixtureActorCritic(ActorCritic):
    Settings = MixtureSettings
    settings: MixtureSettings

    def make_actor(self, states: States, actions: BoxActions) -> GaussianActor:
        features = FEATURES[self.settings.actor](states, self.settings, self.rng)
        return MixtureActor(states, actions, features, self.settings, self.rng)
