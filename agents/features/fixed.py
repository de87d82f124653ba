"""Features that never change (Kimura and Kobayashi, section 2.2)."""

import math
from typing import ClassVar

import numpy as np
from numba import njit

from ..spaces import States
from .base import ONE, Active, Features, FeatureSettings

MAX_GRID_WEIGHTS = 1_048_573  # primes: cells beyond these share weights, which bounds the memory
MAX_CMAC_WEIGHTS = 16_381
CMAC_CELLS_PER_TILING = 500


class Linear(Features):
    """The state itself and a constant, scaled so that their norm is about 1 at most."""

    KIND = "linear"
    STORED = ("size", "bias")

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        self.size = len(states) + 1
        self.bias = settings.bias

    def __call__(self, state: np.ndarray) -> Active:
        values = np.empty(self.size)
        values[:-1] = state
        values[-1] = self.bias
        return Active(np.arange(self.size), values / math.sqrt(len(state)))


class Grid(Features):
    """Tile coding (figure 3): one feature a cell. Two cuts of eight joints make the paper's 256."""

    KIND = "grid"
    STORED: ClassVar[tuple[str, ...]] = ("size", "cuts")

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        self.cuts = np.where(states.levels > 0, states.levels, settings.cuts)
        self.size = int(min(np.prod(self.cuts, dtype=float), MAX_GRID_WEIGHTS))

    def __call__(self, state: np.ndarray) -> Active:
        no_shift = np.zeros((1, len(state)))
        return Active(_tiles(state, self.cuts, no_shift, 0, self.size), ONE)

    @property
    def is_hashed(self) -> bool:
        """Whether there are so many cells that they share weights."""
        return bool(self.size < np.prod(self.cuts, dtype=float))

    def feature_of_cells(self) -> np.ndarray:
        """The feature that is active in each cell."""
        return np.arange(self.size)


class Cmac(Features):
    """Overlapping tilings (figure 4), whose active features sum to 1."""

    KIND = "cmac"
    STORED = ("size", "cuts", "shifts")

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        dimensions = len(states)
        tilings = settings.tilings
        tiles = settings.tiles or int(np.clip(round(CMAC_CELLS_PER_TILING ** (1 / dimensions)) - 1, 1, 10))
        self.cuts = np.full(dimensions, tiles)
        # Odd steps, different in each dimension, keep the tilings off one diagonal.
        self.shifts = (np.outer(np.arange(tilings), 2 * np.arange(dimensions) + 1) % tilings + 0.5) / tilings
        self.size = min(tilings * (tiles + 1) ** dimensions, MAX_CMAC_WEIGHTS)

    def __call__(self, state: np.ndarray) -> Active:
        tiles = _tiles(state, self.cuts, self.shifts, 1, self.size)
        return Active(tiles, np.full(len(tiles), 1 / len(tiles)))

    @property
    def norm_squared(self) -> float:
        return 1 / len(self.shifts)


@njit(cache=True)
def _tiles(state: np.ndarray, cuts: np.ndarray, shifts: np.ndarray, spare: int, size: int) -> np.ndarray:
    """The active tile of each tiling. A shifted tiling needs one `spare` tile in each dimension."""
    numbers = np.empty(len(shifts), np.int64)
    for tiling in range(len(shifts)):
        number = tiling
        for i in range(len(state)):
            tile = int((state[i] + 1.0) / 2.0 * cuts[i] + shifts[tiling, i])
            number = (number * (cuts[i] + spare) + min(max(tile, 0), cuts[i] + spare - 1)) % size
        numbers[tiling] = number
    return numbers


class Rbf(Features):
    """Radial bases at random centres, scaled to a norm of 1."""

    KIND = "rbf"
    STORED = ("size", "centres", "variance")

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        self.size = settings.count
        self.centres = rng.uniform(-1, 1, (self.size, len(states)))
        self.variance = settings.width**2 * len(states) / 2

    def __call__(self, state: np.ndarray) -> Active:
        return Active(np.arange(self.size), _radial(state, self.centres, self.variance))


@njit(cache=True)
def _radial(state: np.ndarray, centres: np.ndarray, variance: float) -> np.ndarray:
    squares = np.zeros(len(centres))
    for k in range(len(centres)):
        for i in range(len(state)):
            squares[k] += (state[i] - centres[k, i]) ** 2
    values = np.exp((squares.min() - squares) / (2.0 * variance))
    return values / np.sqrt(np.sum(values * values))


class Sigmoid(Features):
    """Sigmoid bases across random planes, scaled to a norm of 1."""

    KIND = "sigmoid"
    STORED = ("size", "slopes", "thresholds")

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        self.size = settings.count
        self.slopes = rng.normal(0, 4 / np.sqrt(len(states)), (self.size, len(states)))
        self.thresholds = rng.uniform(0, 4, self.size)

    def __call__(self, state: np.ndarray) -> Active:
        return Active(np.arange(self.size), _sigmoids(state, self.slopes, self.thresholds))


@njit(cache=True)
def _sigmoids(state: np.ndarray, slopes: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    sums = -thresholds
    for k in range(len(slopes)):
        for i in range(len(state)):
            sums[k] += slopes[k, i] * state[i]
    values = 1.0 / (1.0 + np.exp(-sums))
    return values / np.sqrt(np.sum(values * values))
