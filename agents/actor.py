"""The actor: a random policy whose parameters a learner moves along their eligibility."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from quadruped.errors import InputError

from . import gaussian
from .features import FeatureName, Features, FeatureSettings
from .features.fixed import Linear
from .saved import Saved
from .spaces import BoxActions, States

MAX_PARAMETERS = 2_000_000
Deviation = Annotated[float, Field(ge=0.001, le=10)]


class ActorSettings(FeatureSettings):
    actor: FeatureName = "linear"
    sigma_min: Deviation = 0.08
    sigma_start: Deviation = 0.3
    sigma_max: Deviation = 0.5
    recoil: Annotated[float, Field(ge=0, lt=1)] = 0.85  # at first, a joint aims at minus this times its angle
    bounds: Literal["resample", "clip"] = "resample"
    truncation: bool = True  # whether the eligibility knows about the bounds
    sigma_squared: bool = True  # whether steps are scaled by sigma squared

    @model_validator(mode="after")
    def _deviations_in_order(self) -> Self:
        if not self.sigma_min < self.sigma_start < self.sigma_max:
            raise ValueError("sigma_start must be between sigma_min and sigma_max")
        return self


class GaussianActor(Saved):
    """Called with an observation, it is the policy without exploration."""

    def __init__(self, states: States, actions: BoxActions, features: Features, settings: ActorSettings) -> None:
        if features.size * len(actions) > MAX_PARAMETERS:
            raise InputError(f"The actor would have over {MAX_PARAMETERS:,} weights. Give it fewer features.")
        self.states, self.actions, self.features = states, actions, features
        self.sigma_min, self.sigma_max = settings.sigma_min, settings.sigma_max
        self.sigma_start = settings.sigma_start
        self.resample = settings.bounds == "resample"
        self.truncation = settings.truncation and self.resample
        self.sigma_squared = settings.sigma_squared
        self.theta = np.zeros((features.size + 1, len(actions)))
        if isinstance(features, Linear) and len(states) >= len(actions):
            self.theta[: len(actions)] = -settings.recoil * np.sqrt(len(states)) * np.eye(len(actions))
        self.theta[-1] = np.log((self.sigma_start - self.sigma_min) / (self.sigma_max - self.sigma_start))

    def __call__(self, observation: Any) -> np.ndarray:
        active, x = self.features(self.states(observation))
        return self.without_noise(gaussian.moments(self.theta, active, x, self.sigma_min, self.sigma_max))

    def without_noise(self, mu_sigma: np.ndarray) -> np.ndarray:
        """The mean action. Mu itself is a wider motion than any that was practised, and often veers or falls."""
        return self.actions(gaussian.mean_action(mu_sigma) if self.resample else mu_sigma[0])

    def explore(self, state: np.ndarray, rng: np.random.Generator, trace: np.ndarray) -> np.ndarray:
        """Draw a point in the action cube, and add its eligibility to `trace`."""
        active, x = self.features(state)
        low, high = self.sigma_min, self.sigma_max
        mu_sigma = gaussian.moments(self.theta, active, x, low, high)
        point = gaussian.sample(mu_sigma, rng.standard_normal((trace.shape[1], gaussian.DRAWS)), self.resample)
        gaussian.add_eligibility(trace, 1.0, mu_sigma, point, active, x, low, high, self.truncation, self.sigma_squared)
        return np.asarray(point)

    def relative_entropy(self) -> float:
        """The entropy left, from 1 at the start to 0 when every deviation is at its least."""
        return float(np.log(self.sigmas() / self.sigma_min).mean() / np.log(self.sigma_start / self.sigma_min))

    def sigmas(self) -> np.ndarray:
        no_features = np.zeros(0, np.int64), np.zeros(0)
        return np.asarray(gaussian.moments(self.theta, *no_features, self.sigma_min, self.sigma_max)[1])
