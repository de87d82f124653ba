"""Rough ground: balls that rise through the floor, one near each point of an endless lattice.

They are solid, since a fast foot passes through a height field's thin shell and is caught under it. An
engine holds only those around the robot, and moves them along before each action.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SPACING, RADIUS = 0.8, 2.0  # leg lengths
NEAR_CELLS = 4  # each way from the robot
NEAR_COUNT = (2 * NEAR_CELLS + 1) ** 2
PATTERN_CELLS = 64  # after which it repeats
PATTERN = np.random.default_rng(0).uniform((-0.3, -0.3, 0.3), (0.3, 0.3, 1.0), (PATTERN_CELLS, PATTERN_CELLS, 3))


@dataclass(frozen=True)
class Bumps:
    leg_length_m: float
    height_m: float  # of the highest
    start_cell: tuple[int, int]  # where in the pattern the origin is

    def tops_m(self, near_m: Sequence[float], cells: int = NEAR_CELLS) -> np.ndarray:
        """The bumps' highest points. Each keeps its row while it is near, and so its cached contacts."""
        spacing_m, side = SPACING * self.leg_length_m, 2 * cells + 1
        first = np.round(np.divide(near_m[:2], spacing_m)).astype(int) - cells
        lattice = first + (np.indices((side, side)).reshape(2, -1).T - first) % side
        drawn = PATTERN[tuple(((lattice + self.start_cell) % PATTERN_CELLS).T)]
        return np.column_stack([(lattice + drawn[:, :2]) * spacing_m, drawn[:, 2] * self.height_m])

    def centres_m(self, near_m: Sequence[float]) -> np.ndarray:
        return self.tops_m(near_m) - (0, 0, RADIUS * self.leg_length_m)
