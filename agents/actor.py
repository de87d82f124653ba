"""The actor: a random policy whose parameters a learner moves along their eligibility."""

import math
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from quadruped.errors import InputError

from . import gaussian
from .features import Active, FeatureName, Features, FeatureSettings, Linear
from .saved import Saved
from .spaces import BoxActions, States

LEAST_SWING = 0.3  # of the state along the gait's mode; a walk has about 2
MAX_PARAMETERS = 2_000_000
Deviation = Annotated[float, Field(ge=0.001, le=10)]


class ActorSettings(FeatureSettings):
    actor: FeatureName = "linear"
    sigma_min: Deviation = 0.05
    sigma_start: Deviation = 0.33
    sigma_max: Deviation = 0.5
    recoil: Annotated[float, Field(ge=0, lt=1)] = 0.93  # at first, a joint aims at minus this times its angle
    bounds: Literal["resample", "clip"] = "resample"
    truncation: bool = True  # whether the eligibility knows about the bounds
    sigma_squared: bool = True  # whether steps are scaled by sigma squared

    @model_validator(mode="after")
    def _deviations_in_order(self) -> Self:
        if not self.sigma_min < self.sigma_start < self.sigma_max:
            raise ValueError("sigma_start must be between sigma_min and sigma_max")
        return self

    @property
    def features_in_use(self) -> tuple[FeatureName, ...]:
        return self.critic, self.actor

    def unused(self) -> dict[str, str]:
        unused = super().unused()
        if self.actor != "linear":
            unused["recoil"] = "a linear actor"
        if self.bounds != "resample":
            unused["truncation"] = "resampled draws"
        return unused


class GaussianActor(Saved):
    """Called with an observation, it is the policy without exploration."""

    KIND = "gaussian"
    STORED: ClassVar[tuple[str, ...]] = (
        "states",
        "actions",
        "features",
        "theta",
        "mode",
        "sigma_range",
        "resample",
        "truncation",
        "sigma_squared",
    )

    def __init__(
        self,
        states: States,
        actions: BoxActions,
        features: Features,
        settings: ActorSettings,
        angles: slice | None = None,
    ) -> None:
        """`angles` is where it observes the joints' angles, if it does."""
        joints = len(actions)
        if features.size * joints > MAX_PARAMETERS:
            raise InputError(f"The actor would have over {MAX_PARAMETERS:,} weights. Give it fewer features.")
        self.states = states
        self.actions = actions
        self.features = features
        self.sigma_range = np.array([settings.sigma_min, settings.sigma_max])
        self.resample = settings.bounds == "resample"
        self.truncation = settings.truncation and self.resample
        self.sigma_squared = settings.sigma_squared

        self.mode = np.zeros(len(states))  # see `find_mode`
        self.theta = np.zeros((features.size + 1, joints))
        if isinstance(features, Linear) and angles:
            self.theta[angles] = -settings.recoil * np.sqrt(len(states)) * np.eye(joints)
        odds = (settings.sigma_start - settings.sigma_min) / (settings.sigma_max - settings.sigma_start)
        self.theta[-1] = np.log(odds)

    def __call__(self, observation: Any) -> np.ndarray:
        state = self.states(observation)
        swing = float(self.mode @ state)
        if abs(swing) < LEAST_SWING:
            state = state + (math.copysign(LEAST_SWING, swing) - swing) * self.mode
        return self.without_noise(self.moments(self.features(state)))

    def find_mode(self, angles: slice) -> None:
        """Find the pattern of joint angles that a linear actor reverses and enlarges at each step, if there is one.

        A gait grows out of that pattern. In training, noise starts it. Without noise, friction can hold a robot
        at rest for ever, so the policy takes a state with too little of the pattern to have `LEAST_SWING` of it.
        """
        joints = len(self.actions)
        if not isinstance(self.features, Linear) or self.theta.shape[1] != joints:
            return
        gains, patterns = np.linalg.eig(self.theta[angles] / math.sqrt(len(self.states)))
        strongest = np.argmin(gains.real)
        if gains[strongest].real < -1 and gains[strongest].imag == 0:
            self.mode[angles] = patterns[:, strongest].real

    def moments(self, x: Active) -> np.ndarray:
        """A row of mu and a row of sigma, with a column for each of theta's."""
        return np.asarray(gaussian.moments(self.theta, x.numbers, x.values, self.sigma_range))

    def without_noise(self, mu_sigma: np.ndarray) -> np.ndarray:
        """The mean action. Mu itself is a wider motion than any that was practised, and often veers or falls."""
        return self.actions(gaussian.mean_action(mu_sigma) if self.resample else mu_sigma[0])

    def explore(self, state: np.ndarray, rng: np.random.Generator, trace: np.ndarray) -> np.ndarray:
        """Draw a point in the action cube, and add its eligibility to `trace`."""
        x = self.features(state)
        mu_sigma = self.moments(x)
        point = self.draw(mu_sigma, rng)
        gaussian.add_eligibility(trace, self.slopes(mu_sigma, point), x.numbers, x.values)
        return point

    def draw(self, mu_sigma: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A point in the action cube (equation 5)."""
        normals = rng.standard_normal((len(self.actions), gaussian.DRAWS))
        return np.asarray(gaussian.sample(mu_sigma, normals, self.resample))

    def slopes(self, mu_sigma: np.ndarray, point: np.ndarray) -> np.ndarray:
        """How ln pi at `point` changes with the argument of each mu's tanh, and of each sigma's logistic."""
        slopes = gaussian.eligibility(mu_sigma, point, self.truncation)
        slopes *= gaussian.squashing_slopes(mu_sigma, self.sigma_range)
        if self.sigma_squared:  # equations 6 and 7 diverge as sigma shrinks
            slopes *= mu_sigma[1] ** 2
        return np.asarray(slopes)

    def relative_entropy(self, sigma_start: float) -> float:
        """The entropy left, from 1 at the start to 0 when every deviation is at its least."""
        least = self.sigma_range[0]
        return float(np.log(self.sigmas() / least).mean() / np.log(sigma_start / least))

    def sigmas(self) -> np.ndarray:
        """The deviations, which are the same in every state."""
        no_features = Active(np.zeros(0, np.int64), np.zeros(0))
        return np.asarray(self.moments(no_features)[1])
