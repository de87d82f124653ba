"""The ground, as one value. Engines read its solids, the measures its height, and pictures its surface."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from quadruped.physics import layout
from quadruped.physics.solids import COLUMNS

OBSTACLES = {"step": layout.STEP, "stairs": layout.STAIRS, "blocks": layout.BLOCKS, "ramp": layout.RAMP}
ENDLESS_ROWS = 100_000  # of blocks, which is more than an episode can cross
LEVEL_SAMPLES = np.mgrid[-1:1:9j, -1:1:5j].reshape(2, -1).T  # in leg lengths
NO_SHADES = np.zeros(0, np.float32)


@dataclass(frozen=True)
class HeightMap:
    """Shades from 0 to 1 at the corners of square cells. Its columns run forward, and its rows to the left."""

    digest: str  # of the shades
    shades: np.ndarray = field(compare=False)
    cell_m: float
    height_m: float

    @property
    def period_m(self) -> np.ndarray:
        """In x and in y, after which it and its mirror images repeat."""
        return 2 * (np.array(self.shades.shape[::-1]) - 1) * self.cell_m


@dataclass(frozen=True)
class Terrain:
    leg_length_m: float
    obstacle: str | None = None
    rise_m: float = 0.0  # of the step, of one stair, of the highest block, or of the whole ramp
    start_m: float = 0.0  # from the origin to the first obstacle
    gap_m: float = 0.0  # of level floor between obstacles, and on top of stairs and ramps
    block_rows: int = ENDLESS_ROWS
    height_map: HeightMap | None = None
    bump_height_m: float = 0.0  # of the highest
    first_cell: tuple[int, int] = (0, 0)  # where the origin is in the patterns of blocks and bumps

    @property
    def end_m(self) -> float:
        """From the origin to the far edge of the first step or blocks, or to the top of the stairs or ramp."""
        lengths = {
            "step": layout.STEP_LENGTH,
            "stairs": layout.RISES * layout.TREAD,
            "blocks": self.block_rows * layout.BLOCK_SIDE,
            "ramp": math.sqrt(layout.RAMP_LENGTH**2 - (self.rise_m / self.leg_length_m) ** 2),
        }
        return self.start_m + lengths.get(self.obstacle or "", 0.0) * self.leg_length_m

    @cached_property
    def record(self) -> np.ndarray:
        """Its numbers, for `layout`."""
        record = np.zeros(1, layout.RECORD)
        record["leg_m"], record["bump_m"] = self.leg_length_m, self.bump_height_m
        record["first_x"], record["first_y"] = self.first_cell
        if self.height_map:
            record["kind"] = layout.MAP
            record["map_rows"], record["map_columns"] = self.height_map.shades.shape
            record["cell_m"], record["rise_m"] = self.height_map.cell_m, self.height_map.height_m
        elif self.obstacle and self.rise_m:
            record["kind"], record["rise_m"] = OBSTACLES[self.obstacle], self.rise_m
            record["start_m"], record["length_m"], record["gap_m"] = self.start_m, self._length_m(), self.gap_m
        rises = layout.RISES if self.obstacle == "stairs" else 1
        record["top_m"] = np.maximum(rises * record["rise_m"], self.bump_height_m)
        return record

    def _length_m(self) -> float:
        """Of the whole obstacle, with its way down."""
        way_up_m = self.end_m - self.start_m
        if self.obstacle == "stairs":
            return 2 * (way_up_m - layout.TREAD * self.leg_length_m) + self.gap_m
        return 2 * way_up_m + self.gap_m if self.obstacle == "ramp" else way_up_m

    @property
    def _shades(self) -> np.ndarray:
        return self.height_map.shades.ravel() if self.height_map else NO_SHADES

    def heights_m(self, points_m: np.ndarray) -> np.ndarray:
        """Of the ground under rows of x and y."""
        return np.asarray(layout.heights_m(self.record, self._shades, np.array(points_m, float, ndmin=3))[0])

    def level_m(self, place_m: Sequence[float]) -> float:
        """Its mean height under a robot."""
        return float(self.heights_m(np.add(place_m[:2], LEVEL_SAMPLES * self.leg_length_m)).mean())

    def clearing_m(self, outlines_m: np.ndarray) -> float:
        """How high the origin must be for upright cylinders to be clear of it. Each has x, y, bottom and radius."""
        return float(layout.clearing_m(self.record[0], self._shades, outlines_m))

    def solids(self, place_m: Sequence[float], reach_m: float) -> np.ndarray:
        """Its boxes and balls within reach of a place."""
        solids, _ = _solids_around(self.record, np.array([place_m[:2]], float), np.array([reach_m]))
        return np.asarray(solids[0])

    def map_patch(self, place_m: Sequence[float], offsets: np.ndarray, stride: int = 1) -> np.ndarray:
        """The corners of its height map that lie so many cells from a place, by x and by y.

        The place is rounded to a multiple of `stride` cells.
        """
        assert self.height_map
        cell_m = self.height_map.cell_m
        lines_m = [(stride * round(along_m / cell_m / stride) + offsets) * cell_m for along_m in place_m[:2]]
        grid_m = np.stack(np.meshgrid(*lines_m, indexing="ij"), axis=-1)
        heights_m = replace(self, bump_height_m=0.0).heights_m(grid_m.reshape(-1, 2))
        return np.dstack([grid_m, heights_m.reshape(grid_m.shape[:2])])


class Ground:
    """The terrain under each copy of a robot. It is never changed, since earlier states keep it."""

    def __init__(self, copies: int) -> None:
        self.records = np.zeros(copies, layout.RECORD)
        self.maps: tuple[HeightMap, ...] = ()
        self.map_numbers = np.full(copies, -1)  # of each copy's map, if it has one
        self.shades = NO_SHADES  # of all the maps
        self.is_level = True  # under every copy

    def with_terrain(self, copy: int, terrain: Terrain | None) -> Ground:
        ground = Ground(0)
        ground.records, ground.map_numbers = self.records.copy(), self.map_numbers.copy()
        ground.records[copy] = terrain.record[0] if terrain else 0
        ground.is_level = not ground.records["top_m"].any()
        if self.maps or (terrain and terrain.height_map):
            ground._lay_map(copy, terrain.height_map if terrain else None, self)
        return ground

    def _lay_map(self, copy: int, height_map: HeightMap | None, before: Ground) -> None:
        """Maps that no copy has are dropped only when a new one comes, since an engine is slow to take one up."""
        self.maps, self.shades = before.maps, before.shades
        self.map_numbers[copy] = -1
        if height_map and height_map not in self.maps:
            has_map = self.map_numbers >= 0
            used, self.map_numbers[has_map] = np.unique(self.map_numbers[has_map], return_inverse=True)
            self.maps = (*(self.maps[number] for number in used), height_map)
            self.shades = np.concatenate([each.shades.ravel() for each in self.maps])
        if height_map:
            self.map_numbers[copy] = self.maps.index(height_map)
        self.records["map_start"] = np.cumsum([0, *(each.shades.size for each in self.maps)])[self.map_numbers]

    def heights_m(self, points_m: np.ndarray) -> np.ndarray:
        """Of the ground under some points for each copy."""
        if self.is_level:
            return np.zeros(points_m.shape[:2])
        return np.asarray(layout.heights_m(self.records, self.shades, points_m))

    def solids(self, copies: slice, places_m: np.ndarray, reaches_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The boxes and balls within reach of a place for each of these copies, and how many there are."""
        return _solids_around(self.records[copies], np.ascontiguousarray(places_m), reaches_m)


def _solids_around(records: np.ndarray, places_m: np.ndarray, reaches_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    counts = layout.solids_around(records, places_m, reaches_m, np.empty((len(records), 0, COLUMNS)))
    solids = np.zeros((len(records), counts.max(), COLUMNS))
    return solids, layout.solids_around(records, places_m, reaches_m, solids)
