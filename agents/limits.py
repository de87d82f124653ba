"""How fast a gait can be driven."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Limits(NamedTuple):
    """The most that a gait makes along each axis alone."""

    forward_m_s: float
    backward_m_s: float
    sideways_m_s: float
    turn_rad_s: float

    def towards(self, command: np.ndarray) -> np.ndarray:
        """The limit on each axis, to the side that the command is on. Leading dimensions are kept."""
        ahead = np.array([self.forward_m_s, self.sideways_m_s, self.turn_rad_s])
        behind = np.array([self.backward_m_s, self.sideways_m_s, self.turn_rad_s])
        return np.where(command < 0, behind, ahead)

    def command_at(self, shares: Sequence[float] | np.ndarray) -> tuple[float, float, float]:
        """The command that is these shares of the limits, each from -1 to 1."""
        forward_m_s, sideways_m_s, turn_rad_s = (shares * self.towards(np.asarray(shares))).tolist()
        return forward_m_s, sideways_m_s, turn_rad_s
