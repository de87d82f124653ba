"""Features: how a state is presented to a learner that is linear in them."""

from .base import Active, Experience, FeatureName, Features, FeatureSettings
from .clustered import Clustered
from .fixed import Cmac, Grid, Linear, Rbf, Sigmoid
from .growing import Instances, Splitting

__all__ = ["FEATURES", "Active", "Experience", "FeatureName", "FeatureSettings", "Features", "Grid", "Linear"]

FEATURES: dict[FeatureName, type[Features]] = {
    "linear": Linear,
    "grid": Grid,
    "cmac": Cmac,
    "rbf": Rbf,
    "sigmoid": Sigmoid,
    "instances": Instances,
    "splitting": Splitting,
    "clustered": Clustered,
}
