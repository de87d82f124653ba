"""Rough ground: balls that rise through the floor, one near each point of an endless lattice.

They are solid, since a fast foot passes through a height field's thin shell and is caught under it. An
engine holds only those around the robot, and moves them along before each action.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

SPACING, RADIUS = 0.8, 2.0  # leg lengths
NEAR_CELLS = 4  # each way from the robot
NEAR_COUNT = (2 * NEAR_CELLS + 1) ** 2
PATTERN_CELLS = 64  # after which it repeats
PATTERN = np.random.default_rng(0).uniform((-0.3, -0.3, 0.3), (0.3, 0.3, 1.0), (PATTERN_CELLS, PATTERN_CELLS, 3))
BURIED = (-1.0, 0, 0)  # the height in m and the start cell of bumps that are not to be met


@dataclass(frozen=True)
class Bumps:
    leg_length_m: float
    height_m: float  # of the highest
    start_cell: tuple[int, int]  # where in the pattern the origin is

    def tops_m(self, near_m: Sequence[float], cells: int = NEAR_CELLS) -> np.ndarray:
        """The bumps' highest points. Each keeps its row while it is near, and so its cached contacts."""
        row = np.array([[self.height_m, *self.start_cell]])
        return np.asarray(_tops_m(PATTERN, row, np.array([near_m]), SPACING * self.leg_length_m, cells)[0])

    def centres_m(self, near_m: Sequence[float]) -> np.ndarray:
        return self.tops_m(near_m) - (0, 0, RADIUS * self.leg_length_m)


class Ground:
    """The ground under each copy of a robot."""

    def __init__(self, leg_length_m: float, copies: int) -> None:
        self.radius_m = RADIUS * leg_length_m
        self._spacing_m = SPACING * leg_length_m
        self._rows = np.tile(BURIED, (copies, 1))
        self._no_centres_m = np.zeros((copies, 0, 3))
        self.is_rough = False  # under any of them

    def lay(self, copy: int, bumps: Bumps | None) -> None:
        self._rows[copy] = (bumps.height_m, *bumps.start_cell) if bumps else BURIED
        self.is_rough = bool(bumps or (self.is_rough and (self._rows[:, 0] >= 0).any()))

    def centres_m(self, near_m: np.ndarray) -> np.ndarray:
        """Of the bumps around each copy's place. There are none while all the ground is level."""
        if not self.is_rough:
            return self._no_centres_m
        centres_m: np.ndarray = _tops_m(PATTERN, self._rows, near_m, self._spacing_m, NEAR_CELLS)
        centres_m[..., 2] -= self.radius_m
        return centres_m

    def heights_m(self, points_m: np.ndarray, near_m: np.ndarray) -> np.ndarray:
        """Of the ground under some points for each copy, which lie around its place."""
        return np.asarray(_heights_m(self.centres_m(near_m), self.radius_m, points_m))


@njit(cache=True)
def _tops_m(pattern: np.ndarray, rows: np.ndarray, near_m: np.ndarray, spacing_m: float, cells: int) -> np.ndarray:
    side = 2 * cells + 1
    tops_m = np.empty((len(rows), side * side, 3))
    for copy in range(len(rows)):
        height_m, start_x, start_y = rows[copy]
        first_x, first_y = round(near_m[copy, 0] / spacing_m) - cells, round(near_m[copy, 1] / spacing_m) - cells
        for x in range(first_x, first_x + side):
            for y in range(first_y, first_y + side):
                drawn = pattern[(x + int(start_x)) % PATTERN_CELLS, (y + int(start_y)) % PATTERN_CELLS]
                top_m = (x + drawn[0]) * spacing_m, (y + drawn[1]) * spacing_m, drawn[2] * height_m
                tops_m[copy, x % side * side + y % side] = top_m
    return tops_m


@njit(cache=True)
def _heights_m(centres_m: np.ndarray, radius_m: float, points_m: np.ndarray) -> np.ndarray:
    heights_m = np.zeros(points_m.shape[:2])
    for copy, point in np.ndindex(heights_m.shape):
        for x, y, z in centres_m[copy]:
            rise_squared = radius_m**2 - (points_m[copy, point, 0] - x) ** 2 - (points_m[copy, point, 1] - y) ** 2
            if rise_squared > 0:
                heights_m[copy, point] = max(heights_m[copy, point], z + np.sqrt(rise_squared))
    return heights_m
