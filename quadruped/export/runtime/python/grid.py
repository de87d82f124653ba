"""A table of poses."""

from .common import clamp
from .tables import CUTS, JOINTS, POSES


class Policy:
    """It has a pose for each cell of a grid over the observation."""

    def act(self, observation: list[float]) -> list[float]:
        cell = 0
        for value in observation:
            cell = cell * CUTS + int(clamp((value + 1) / 2 * CUTS, 0, CUTS - 1))
        return list(POSES[cell * JOINTS : (cell + 1) * JOINTS])
