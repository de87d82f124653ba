"""What every kind of features offers to a learner."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from quadruped.settings import Settings

from ..saved import Saved
from ..spaces import States

Regrouping = tuple[int, list[int]]  # a feature, and those whose mean weights it now takes
FeatureName = Literal["linear", "grid", "cmac", "rbf", "sigmoid", "instances", "splitting", "clustered"]

ONE = np.ones(1)
LEAST_NORM_SQUARED = 0.1
USED_BY: dict[str, tuple[FeatureName, ...]] = {
    "bias": ("linear",),
    "cuts": ("grid", "clustered"),
    "tilings": ("cmac",),
    "tiles": ("cmac",),
    "count": ("rbf", "sigmoid", "instances", "splitting"),
    "width": ("rbf", "instances"),
    "merge_entropy": ("clustered",),
}


class Active(NamedTuple):
    """The features of a state that are not zero."""

    numbers: np.ndarray
    values: np.ndarray

    def unit_step(self) -> np.ndarray:
        """x / |x|^2: the change of weights that raises w . x by 1. The paper keeps |x| at 1, where it is x."""
        return np.asarray(self.values / max(self.values @ self.values, LEAST_NORM_SQUARED))


class FeatureSettings(Settings):
    critic: FeatureName = "grid"
    bias: Annotated[float, Field(ge=0, le=10)] = 0.03  # the constant feature, beside each angle's -1 to 1
    cuts: Annotated[int, Field(ge=1, le=1024)] = 2  # the parts of each range
    tilings: Annotated[int, Field(ge=1, le=64)] = 8
    tiles: Annotated[int, Field(ge=0, le=1024)] = 0  # across each range; 0 suits them to the dimensions
    count: Annotated[int, Field(ge=2, le=4096)] = 256  # of features; the most, for those that grow
    width: Annotated[float, Field(gt=0, le=10)] = 0.5  # a distance, per dimension
    merge_entropy: Annotated[float, Field(ge=0, le=1)] = 0.6  # merge at this entropy or below

    @property
    def features_in_use(self) -> tuple[FeatureName, ...]:
        return (self.critic,)

    def unused(self) -> dict[str, str]:
        return {
            setting: f"{' or '.join(users)} features"
            for setting, users in USED_BY.items()
            if not any(name in users for name in self.features_in_use)
        }


class Experience(NamedTuple):
    """What features may adapt to."""

    state: np.ndarray
    reward: float
    next_state: np.ndarray
    ends_episode: bool
    entropy: float  # of the policy in `state`, from 1 at the start of learning to 0


class Features(Saved):
    """Called with a point in the state cube, it gives the active features."""

    size: int  # how many weights a learner needs
    adapts = False

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        raise NotImplementedError

    def __call__(self, state: np.ndarray) -> Active:
        raise NotImplementedError

    @property
    def norm_squared(self) -> float:
        """|x|^2, roughly. A learner divides its rate by it."""
        return 1.0

    def adapt(self, experience: Experience) -> list[Regrouping]:
        """Change the features to suit an experience, and say which have changed."""
        return []

    def update(self, experience: Experience, *weights: np.ndarray) -> None:
        """Adapt, and carry the learner's `weights`, one row a feature, over to the new features."""
        for feature, sources in self.adapt(experience):
            for rows in weights:
                rows[feature] = rows[sources].mean(axis=0)
