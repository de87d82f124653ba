"""The critic: a state value that is linear in features (Kimura and Kobayashi, section 2.2)."""

import numpy as np

from .features import Active, Features, Grid
from .saved import Saved


class Critic(Saved):
    KIND = "critic"
    STORED = ("features", "weights")
    RENAMED = {"weights": "w"}

    def __init__(self, features: Features) -> None:
        self.features = features
        self.w = np.zeros(features.size)

    def value(self, x: Active) -> float:
        """V = w . x (equation 2)."""
        return float(self.w[x.numbers] @ x.values)

    def cell_values(self) -> np.ndarray | None:
        """The value of each cell, with an axis for each observed number. None unless the features are a grid."""
        if not isinstance(self.features, Grid) or self.features.is_hashed:
            return None
        return np.asarray(self.w[self.features.feature_of_cells()].reshape(self.features.cuts))
