"""Features that never change (Kimura and Kobayashi, section 2.2)."""

import numpy as np

from ..kernels import kernel, portable_kernel
from ..spaces import States
from .base import ONE, Active, Features, FeatureSettings

MAX_GRID_WEIGHTS = 1_048_573  # primes: cells beyond these share weights, which bounds the memory
MAX_CMAC_WEIGHTS = 16_381
CMAC_CELLS_PER_TILING = 500


class Linear(Features):
    """The state itself and a constant, scaled so that their norm is about 1 at most."""

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        self.size = len(states) + 1
        self.numbers = np.arange(self.size)
        self.bias = settings.bias

    def __call__(self, state: np.ndarray) -> Active:
        return self.numbers, _with_bias(state, self.bias)


@portable_kernel
def _with_bias(state: np.ndarray, bias: float) -> np.ndarray:
    values, scale = np.empty(len(state) + 1), 1.0 / np.sqrt(len(state))
    for i in range(len(state)):
        values[i] = state[i] * scale
    values[-1] = bias * scale
    return values


class Grid(Features):
    """Tile coding (figure 3): one feature a cell. Two cuts of eight joints make the paper's 256."""

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        self.cuts = np.where(states.levels > 0, states.levels, settings.cuts)
        self.shifts = np.zeros((1, len(states)))
        self.size = int(min(np.prod(self.cuts, dtype=float), MAX_GRID_WEIGHTS))

    def __call__(self, state: np.ndarray) -> Active:
        return _tiles(state, self.cuts, self.shifts, 0, self.size), ONE


class Cmac(Features):
    """Overlapping tilings (figure 4), whose active features sum to 1."""

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        dimensions, tilings = len(states), settings.tilings
        tiles = settings.tiles or int(np.clip(round(CMAC_CELLS_PER_TILING ** (1 / dimensions)) - 1, 1, 10))
        self.cuts = np.full(dimensions, tiles)
        # Odd steps, different in each dimension, keep the tilings off one diagonal.
        self.shifts = (np.outer(np.arange(tilings), 2 * np.arange(dimensions) + 1) % tilings + 0.5) / tilings
        self.values = np.full(tilings, 1 / tilings)
        self.norm_squared = 1 / tilings
        self.size = min(tilings * (tiles + 1) ** dimensions, MAX_CMAC_WEIGHTS)

    def __call__(self, state: np.ndarray) -> Active:
        return _tiles(state, self.cuts, self.shifts, 1, self.size), self.values


@portable_kernel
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

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        self.size = settings.count
        self.numbers = np.arange(self.size)
        self.centres = rng.uniform(-1, 1, (self.size, len(states)))
        self.variance = settings.width**2 * len(states) / 2

    def __call__(self, state: np.ndarray) -> Active:
        return self.numbers, _radial(state, self.centres, self.variance)


@kernel
def _radial(state: np.ndarray, centres: np.ndarray, variance: float) -> np.ndarray:
    squares = np.zeros(len(centres))
    for k in range(len(centres)):
        for i in range(len(state)):
            squares[k] += (state[i] - centres[k, i]) ** 2
    values = np.exp((squares.min() - squares) / (2.0 * variance))
    return values / np.sqrt(np.sum(values * values))


class Sigmoid(Features):
    """Sigmoid bases across random planes, scaled to a norm of 1."""

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        self.size = settings.count
        self.numbers = np.arange(self.size)
        self.slopes = rng.normal(0, 4 / np.sqrt(len(states)), (self.size, len(states)))
        self.thresholds = rng.uniform(0, 4, self.size)

    def __call__(self, state: np.ndarray) -> Active:
        return self.numbers, _sigmoids(state, self.slopes, self.thresholds)


@kernel
def _sigmoids(state: np.ndarray, slopes: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    sums = -thresholds
    for k in range(len(slopes)):
        for i in range(len(state)):
            sums[k] += slopes[k, i] * state[i]
    values = 1.0 / (1.0 + np.exp(-sums))
    return values / np.sqrt(np.sum(values * values))
