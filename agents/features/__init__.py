"""Features: how a state is presented to a learner that is linear in them."""

from collections.abc import Callable

import numpy as np

from ..spaces import States
from .base import Active, Experience, FeatureName, Features, FeatureSettings
from .clustered import Clustered
from .fixed import Cmac, Grid, Linear, Rbf, Sigmoid
from .growing import Instances, Splitting

__all__ = ["FEATURES", "Active", "Experience", "FeatureName", "FeatureSettings", "Features"]

FEATURES: dict[FeatureName, Callable[[States, FeatureSettings, np.random.Generator], Features]] = {
    "linear": Linear,
    "grid": Grid,
    "cmac": Cmac,
    "rbf": Rbf,
    "sigmoid": Sigmoid,
    "instances": Instances,
    "splitting": Splitting,
    "clustered": Clustered,
}
