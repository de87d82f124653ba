"""What lies where on a terrain. Every terrain goes on without end, so its solids are worked out only near a place.

An obstacle lies across the robot's way, and comes again after each gap of level floor. A height map is mirrored at its
edges. Bumps are balls that rise through the floor, one near each point of a lattice.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from quadruped.physics.solids import BOX, COLUMNS, COS, HALF_X, HALF_Z, RADIUS, SHAPE, SIN, TRIANGLE, X, Y, Z

LEVEL, STEP, STAIRS, BLOCKS, RAMP, MAP = range(6)
# In leg lengths.
STEP_LENGTH = 3.0
RISES, TREAD = 4, 0.8
BLOCK_SIDE = 0.6
RAMP_LENGTH = 4.0  # along its incline
DEPTH = 3.0  # of every box, so that boxes of all heights have one shape
HALF_WIDTH = 40.0  # of an obstacle, which moves sideways by as much when the robot is halfway to its edge
BUMP_SPACING, BUMP_RADIUS, BUMP_SCATTER = 0.8, 2.0, 0.3
SLOPE_REACH = 1.0  # each way, over which the ground's slope is measured
# The heights of blocks and the places and heights of bumps repeat after so many cells.
PATTERN_CELLS = 64
BLOCK_PATTERN = np.random.default_rng(1).uniform(size=(PATTERN_CELLS, PATTERN_CELLS))
BUMP_PATTERN = np.random.default_rng(0).uniform(
    (-BUMP_SCATTER, -BUMP_SCATTER, 0.3), (BUMP_SCATTER, BUMP_SCATTER, 1.0), (PATTERN_CELLS, PATTERN_CELLS, 3)
)
FEW = 64  # more solids than ever lie over one point

# A terrain, as the functions here read it.
RECORD = np.dtype(
    [(name, np.int64) for name in ("kind", "first_x", "first_y", "map_start", "map_rows", "map_columns")]
    + [(name, float) for name in ("leg_m", "rise_m", "start_m", "length_m", "gap_m", "bump_m", "cell_m", "top_m")]
)


@njit(cache=True, forceinline=True)
def _added(solids: np.ndarray, count: int, solid: tuple[float, ...], top_m: float, above_m: float) -> int:
    if top_m < above_m:
        return count
    if count < len(solids):
        for column in range(COLUMNS):
            solids[count, column] = solid[column]
    return count + 1


@njit(cache=True, forceinline=True)
def _box(terrain: Any, x: float, y: float, top_m: float, half_x: float, half_y: float, sin: float) -> tuple[float, ...]:
    """From the middle of its top."""
    half_z, cos = DEPTH / 2 * terrain.leg_m, math.sqrt(1.0 - sin * sin)
    return float(BOX), x + sin * half_z, y, top_m - cos * half_z, half_x, half_y, half_z, cos, sin, 0.0


@njit(cache=True, forceinline=True)
def _blocks(terrain: Any, x: float, y: float, reach_m: float, above_m: float, solids: np.ndarray, count: int) -> int:
    side_m = BLOCK_SIDE * terrain.leg_m
    rows = round(terrain.length_m / side_m)
    shift_m = side_m * terrain.first_y / PATTERN_CELLS  # or every robot would start on a joint between blocks
    for repeat in _repeats(terrain, x, reach_m):
        start_m = terrain.start_m + repeat * (terrain.length_m + terrain.gap_m)
        first, last = math.floor((x - reach_m - start_m) / side_m), math.floor((x + reach_m - start_m) / side_m)
        for i in range(max(first, 0), min(last + 1, rows)):
            middle_x = start_m + (i + 0.5) * side_m
            off_x = max(abs(middle_x - x) - side_m / 2, 0.0)
            across_m = math.sqrt(max(reach_m**2 - off_x**2, 0.0))
            for j in range(round((y - across_m - shift_m) / side_m), round((y + across_m - shift_m) / side_m) + 1):
                cell = (repeat * rows + i + terrain.first_x) % PATTERN_CELLS, (j + terrain.first_y) % PATTERN_CELLS
                top_m = terrain.rise_m * BLOCK_PATTERN[cell]
                block = _box(terrain, middle_x, j * side_m + shift_m, top_m, side_m / 2, side_m / 2, 0.0)
                count = _added(solids, count, block, top_m, above_m)
    return count


@njit(cache=True)
def _slabs(terrain: Any, x: float, y: float, reach_m: float, above_m: float, solids: np.ndarray, count: int) -> int:
    """Of a step, stairs or a ramp, each of which leads up and then down again."""
    half_y = HALF_WIDTH * terrain.leg_m
    middle_y = half_y * round(y / half_y)
    for repeat in _repeats(terrain, x, reach_m):
        middle_x = terrain.start_m + repeat * (terrain.length_m + terrain.gap_m) + terrain.length_m / 2
        for layer in range(RISES if terrain.kind == STAIRS else 1):
            half_x = (terrain.gap_m if terrain.kind == RAMP else terrain.length_m) / 2 - layer * TREAD * terrain.leg_m
            top_m = (layer + 1) * terrain.rise_m
            if abs(x - middle_x) <= half_x + reach_m:
                slab = _box(terrain, middle_x, middle_y, top_m, half_x, half_y, 0.0)
                count = _added(solids, count, slab, top_m, above_m)
        for side in range(-1, 2 if terrain.kind == RAMP else -1, 2):
            half_incline_m = RAMP_LENGTH / 2 * terrain.leg_m
            half_run_m = (terrain.length_m - terrain.gap_m) / 4
            incline_x = middle_x + side * (terrain.gap_m / 2 + half_run_m)
            if abs(x - incline_x) <= half_run_m + reach_m:
                sin = -side * terrain.rise_m / (2 * half_incline_m)
                incline = _box(terrain, incline_x, middle_y, terrain.rise_m / 2, half_incline_m, half_y, sin)
                count = _added(solids, count, incline, terrain.rise_m, above_m)
    return count


@njit(cache=True, forceinline=True)
def _repeats(terrain: Any, x: float, reach_m: float) -> range:
    """The numbers of the obstacles within reach. The one ahead of the origin is 0."""
    period_m = terrain.length_m + terrain.gap_m
    first = math.ceil((x - reach_m - terrain.start_m - terrain.length_m) / period_m)
    return range(first, math.floor((x + reach_m - terrain.start_m) / period_m) + 1)


@njit(cache=True)
def _bumps(terrain: Any, x: float, y: float, reach_m: float, above_m: float, solids: np.ndarray, count: int) -> int:
    spacing_m, radius_m = BUMP_SPACING * terrain.leg_m, BUMP_RADIUS * terrain.leg_m
    reach_m += math.sqrt(2 * radius_m * terrain.bump_m)  # which bounds what shows of a ball
    cells = reach_m / spacing_m + BUMP_SCATTER
    for i in range(math.ceil(x / spacing_m - cells), math.floor(x / spacing_m + cells) + 1):
        for j in range(math.ceil(y / spacing_m - cells), math.floor(y / spacing_m + cells) + 1):
            row, column = (i + terrain.first_x) % PATTERN_CELLS, (j + terrain.first_y) % PATTERN_CELLS
            top_x = (i + BUMP_PATTERN[row, column, 0]) * spacing_m
            top_y = (j + BUMP_PATTERN[row, column, 1]) * spacing_m
            top_m = BUMP_PATTERN[row, column, 2] * terrain.bump_m
            if (top_x - x) ** 2 + (top_y - y) ** 2 <= reach_m**2:
                ball = (float(BOX), top_x, top_y, top_m - radius_m, 0.0, 0.0, 0.0, 1.0, 0.0, radius_m)
                count = _added(solids, count, ball, top_m, above_m)
    return count


@njit(cache=True, forceinline=True)
def solids_near(terrain: Any, x: float, y: float, reach_m: float, above_m: float, solids: np.ndarray) -> int:
    """Write the boxes and balls that lie within reach and rise above a height. It counts those with no room too."""
    count = 0
    if terrain.kind == BLOCKS:
        count = _blocks(terrain, x, y, reach_m, above_m, solids, count)
    elif terrain.kind != LEVEL and terrain.kind != MAP:
        count = _slabs(terrain, x, y, reach_m, above_m, solids, count)
    if terrain.bump_m > max(above_m, 0.0):
        count = _bumps(terrain, x, y, reach_m, above_m, solids, count)
    return count


@njit(cache=True, forceinline=True)
def _folded(index: int, count: int) -> int:
    """An index that runs back and forth between 0 and count - 1."""
    return index if 0 <= index < count else count - 1 - abs(index % (2 * count - 2) - (count - 1))


@njit(cache=True, forceinline=True)
def _map_corner(terrain: Any, shades: np.ndarray, i: int, j: int) -> tuple[float, float, float]:
    """The corners are numbered from the one at the origin, which is the middle of the map's first column."""
    row, column = _folded(j + terrain.map_rows // 2, terrain.map_rows), _folded(i, terrain.map_columns)
    shade = shades[terrain.map_start + row * terrain.map_columns + column]
    return i * terrain.cell_m, j * terrain.cell_m, shade * terrain.rise_m


@njit(cache=True)
def triangles_near(
    terrain: Any, shades: np.ndarray, x: float, y: float, reach_m: float, above_m: float, solids: np.ndarray, count: int
) -> int:
    """Add a height map's triangles to the `count` solids that there are."""
    cell_m = terrain.cell_m
    first_j, last_j = math.floor((y - reach_m) / cell_m), math.floor((y + reach_m) / cell_m)
    for i in range(math.floor((x - reach_m) / cell_m), math.floor((x + reach_m) / cell_m) + 1):
        near_left, far_left = _map_corner(terrain, shades, i, first_j), _map_corner(terrain, shades, i + 1, first_j)
        for j in range(first_j, last_j + 1):
            near_right, far_right = near_left, far_left
            near_left, far_left = _map_corner(terrain, shades, i, j + 1), _map_corner(terrain, shades, i + 1, j + 1)
            diagonal, top_m = (float(TRIANGLE), *near_right, *far_left), max(near_right[2], far_left[2])
            count = _added(solids, count, (*diagonal, *far_right), max(top_m, far_right[2]), above_m)
            count = _added(solids, count, (*diagonal, *near_left), max(top_m, near_left[2]), above_m)
    return count


@njit(cache=True)
def _map_height_m(terrain: Any, shades: np.ndarray, x: float, y: float) -> float:
    i, j = math.floor(x / terrain.cell_m), math.floor(y / terrain.cell_m)
    along, across = x / terrain.cell_m - i, y / terrain.cell_m - j
    first_m, last_m = _map_corner(terrain, shades, i, j)[2], _map_corner(terrain, shades, i + 1, j + 1)[2]
    third_m = _map_corner(terrain, shades, i + (along > across), j + (along <= across))[2]
    return float(first_m + max(along, across) * (third_m - first_m) + min(along, across) * (last_m - third_m))


@njit(cache=True)
def _height_m(terrain: Any, shades: np.ndarray, x: float, y: float, has_bumps: bool, solids: np.ndarray) -> float:
    height_m = _map_height_m(terrain, shades, x, y) if terrain.kind == MAP else 0.0
    for k in range(solids_near(terrain, x, y, 0.0, -np.inf, solids)):
        off_x, off_y = x - solids[k, X], y - solids[k, Y]
        if not solids[k, RADIUS]:
            height_m = max(height_m, solids[k, Z] + (solids[k, HALF_Z] + solids[k, SIN] * off_x) / solids[k, COS])
        elif has_bumps:
            height_m = max(height_m, solids[k, Z] + math.sqrt(max(solids[k, RADIUS] ** 2 - off_x**2 - off_y**2, 0.0)))
    return height_m


@njit(cache=True)
def heights_m(terrains: np.ndarray, shades: np.ndarray, points_m: np.ndarray) -> np.ndarray:
    """Of the ground under some points of each terrain."""
    heights = np.empty(points_m.shape[:2])
    solids = np.empty((FEW, COLUMNS))
    for copy, point in np.ndindex(heights.shape):
        x, y = points_m[copy, point, 0], points_m[copy, point, 1]
        heights[copy, point] = _height_m(terrains[copy], shades, x, y, True, solids)
    return heights


@njit(cache=True)
def upward(terrain: Any, shades: np.ndarray, x: float, y: float, solids: np.ndarray) -> tuple[float, float, float]:
    """The direction that is square to the ground around a place. Bumps and blocks are only its texture."""
    if terrain.kind == LEVEL or terrain.kind == BLOCKS:
        return 0.0, 0.0, 1.0
    reach_m = SLOPE_REACH * terrain.leg_m
    behind_m = _height_m(terrain, shades, x - reach_m, y, False, solids)
    ahead_m = _height_m(terrain, shades, x + reach_m, y, False, solids)
    right_m = _height_m(terrain, shades, x, y - reach_m, False, solids)
    left_m = _height_m(terrain, shades, x, y + reach_m, False, solids)
    length_m = math.sqrt((behind_m - ahead_m) ** 2 + (right_m - left_m) ** 2 + (2 * reach_m) ** 2)
    return (behind_m - ahead_m) / length_m, (right_m - left_m) / length_m, 2 * reach_m / length_m


@njit(cache=True)
def solids_around(terrains: np.ndarray, places_m: np.ndarray, reaches_m: np.ndarray, solids: np.ndarray) -> np.ndarray:
    """Write the boxes and balls near a place on each terrain, and count them."""
    counts = np.empty(len(terrains), np.int64)
    for copy in range(len(terrains)):
        x, y = places_m[copy, 0], places_m[copy, 1]
        counts[copy] = solids_near(terrains[copy], x, y, reaches_m[copy], -np.inf, solids[copy])
    return counts


@njit(cache=True)
def clearing_m(terrain: Any, shades: np.ndarray, outlines_m: np.ndarray) -> float:
    """How high the origin must be to clear the ground, for upright cylinders with rows of x, y, bottom and radius."""
    solids = np.empty((FEW**2, COLUMNS))
    least_m = -np.inf
    for x, y, bottom_m, radius_m in outlines_m:
        count = solids_near(terrain, x, y, radius_m, -np.inf, solids)
        if terrain.kind == MAP:
            count = triangles_near(terrain, shades, x, y, radius_m, least_m + bottom_m, solids, count)
        least_m = max(least_m, -bottom_m)
        for solid in solids[:count]:
            top_m = solid[Z] + solid[HALF_Z] * solid[COS] + solid[HALF_X] * abs(solid[SIN]) + solid[RADIUS]
            least_m = max(least_m, (solid[Z::3].max() if solid[SHAPE] == TRIANGLE else top_m) - bottom_m)
    return least_m
