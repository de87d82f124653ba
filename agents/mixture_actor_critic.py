"""An actor-critic whose policy is a mixture of normals, for states with several good actions."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from . import gaussian
from .actor import GaussianActor
from .actor_critic import ActorCritic, ActorCriticSettings, Rate
from .features import FEATURES, Active, Features
from .spaces import BoxActions, States

MAX_LOGIT = 1.5  # bounded, so that no component is starved of draws
# The components' first means. A small bias feature is slow to unlearn its offset, so it gets a small one.
APART = 0.2
LEAST_APART = 0.03


class MixtureSettings(ActorCriticSettings):
    components: Annotated[int, Field(ge=2, le=8)] = 2
    actor_rate: Rate = 1.2  # the components share each step


class MixtureActor(GaussianActor):
    """pi = sum_k p_k pi_k, with p = softmax(MAX_LOGIT tanh(theta . x)).

    `theta` has the joints' columns for each component in turn, and then a column for each p_k.
    """

    KIND = "mixture"
    STORED = (*GaussianActor.STORED, "components")

    def __init__(
        self,
        states: States,
        actions: BoxActions,
        features: Features,
        settings: MixtureSettings,
        rng: np.random.Generator,
        angles: slice | None = None,
    ) -> None:
        super().__init__(states, actions, features, settings, angles)
        self.components = count = settings.components
        self.theta = np.hstack([np.tile(self.theta, count), np.zeros((len(self.theta), count))])
        # Components that start alike would stay alike.
        active, x = features(np.zeros(len(states)))
        apart = max(LEAST_APART, APART * float(np.linalg.norm(x)))
        means = np.outer(np.linspace(-apart, apart, count), rng.choice([-1, 1], len(actions)))
        self.theta[active, :-count] += np.outer(x / max(x @ x, 1e-6), means)

    def mixture(self, x: Active) -> tuple[np.ndarray, np.ndarray]:
        """Each component's mu and sigma, and the gates: tanh(theta . x) for each p_k."""
        moments = self.moments(x)
        parts = np.hsplit(moments[:, : -self.components], self.components)
        return np.array(parts), moments[0, -self.components :]

    def __call__(self, observation: Any) -> np.ndarray:
        """The mean of the likeliest component. The mixture's own mean could fall between two peaks."""
        parts, gates = self.mixture(self.features(self.states(observation)))
        return self.without_noise(parts[np.argmax(gates)])

    def explore(self, state: np.ndarray, rng: np.random.Generator, trace: np.ndarray) -> np.ndarray:
        x = self.features(state)
        parts, gates = self.mixture(x)
        logits = MAX_LOGIT * gates
        chosen = np.argmax(logits + rng.gumbel(size=self.components))  # a draw from the softmax
        point = self.draw(parts[chosen], rng)

        # r_k, each component's share of the density at the point, weighs its eligibility.
        log_densities = [gaussian.log_density(part, point, self.truncation) for part in parts]
        shares = _softmax(logits + log_densities)
        part_slopes = [share * self.slopes(part, point) for share, part in zip(shares, parts)]
        # d ln pi / d logit_k = r_k - p_k. A gate has no deviation.
        gate_slopes = np.zeros((2, self.components))
        gate_slopes[0] = (shares - _softmax(logits)) * MAX_LOGIT * (1.0 - gates**2)
        gaussian.add_eligibility(trace, np.hstack([*part_slopes, gate_slopes]), x.numbers, x.values)
        return point

    def sigmas(self) -> np.ndarray:
        return super().sigmas()[: -self.components]


def _softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max())
    return np.asarray(weights / weights.sum())


class MixtureActorCritic(ActorCritic):
    KIND = "mixture-actor-critic"
    Settings = MixtureSettings
    settings: MixtureSettings
    has_one_actor = False

    def make_actor(self, states: States, actions: BoxActions) -> GaussianActor:
        features = FEATURES[self.settings.actor](states, self.settings, self.rng)
        return MixtureActor(states, actions, features, self.settings, self.rng, self.angles)
