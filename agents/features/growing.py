"""States that are made as the robot needs them (Kimura and Kobayashi, end of section 2.2)."""

import numpy as np
from numba import njit

from ..spaces import States
from .base import ONE, Active, Experience, Features, FeatureSettings, Regrouping

SPLIT_MIN_VISITS = 12  # on each side
SPLIT_MIN_F_RATIO = 8.0  # between the sides' variance and that within them


class Instances(Features):
    """One feature for each remembered state; the nearest is active. A state far from all is remembered."""

    KIND = "instances"
    STORED = ("size", "instances", "used", "radius_squared")
    adapts = True

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        self.size = settings.count
        self.instances = np.zeros((self.size, len(states)))
        self.used = 1
        self.radius_squared = settings.width**2 * len(states)

    def __call__(self, state: np.ndarray) -> Active:
        nearest, _ = _nearest(state, self.instances, self.used)
        return Active(np.array([nearest]), ONE)

    def adapt(self, experience: Experience) -> list[Regrouping]:
        nearest, distance_squared = _nearest(experience.next_state, self.instances, self.used)
        if distance_squared <= self.radius_squared or self.used == self.size:
            return []
        self.instances[self.used] = experience.next_state
        self.used += 1
        return [(self.used - 1, [nearest])]


@njit(cache=True)
def _nearest(state: np.ndarray, instances: np.ndarray, used: int) -> tuple[int, float]:
    nearest, least = 0, np.inf
    for k in range(used):
        squared = 0.0
        for i in range(len(state)):
            squared += (state[i] - instances[k, i]) ** 2
        if squared < least:
            nearest, least = k, squared
    return nearest, least


class Splitting(Features):
    """A tree of boxes. A box is halved when its two halves lead to different next states."""

    KIND = "splitting"
    STORED = ("size", "used", "boxes", "parents", "dimensions", "thresholds", "tallies")
    adapts = True

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        dimensions = len(states)
        self.size = settings.count
        self.used = 1
        self.boxes = np.tile([[-1.0], [1.0]], (self.size, 1, dimensions))
        # Box k was cut from box parents[k], and is the part at or above thresholds[k] in dimensions[k].
        self.parents = np.zeros(self.size, np.int64)
        self.dimensions = np.zeros(self.size, np.int64)
        self.thresholds = np.zeros(self.size)
        # For each box, possible cut and side: visits, the next states' squared norms, and their sum.
        self.tallies = np.zeros((self.size, dimensions, 2, 2 + dimensions))

    def __call__(self, state: np.ndarray) -> Active:
        box = _box_of(state, self.parents, self.dimensions, self.thresholds, self.used)
        return Active(np.array([box]), ONE)

    def adapt(self, experience: Experience) -> list[Regrouping]:
        if self.used == self.size:
            return []
        box = int(self(experience.state).numbers[0])
        cut = _tally(self.tallies[box], self.boxes[box], experience.state, experience.next_state)
        if cut < 0:
            return []
        new = self.used
        middle = self.boxes[box, :, cut].mean()
        self.parents[new] = box
        self.dimensions[new] = cut
        self.thresholds[new] = middle
        self.boxes[new] = self.boxes[box]
        self.boxes[box, 1, cut] = self.boxes[new, 0, cut] = middle
        self.tallies[box] = 0.0
        self.used += 1
        return [(new, [box])]


@njit(cache=True)
def _box_of(state: np.ndarray, parents: np.ndarray, dimensions: np.ndarray, thresholds: np.ndarray, used: int) -> int:
    box = 0
    for k in range(1, used):
        if parents[k] == box and state[dimensions[k]] >= thresholds[k]:
            box = k
    return box


@njit(cache=True)
def _tally(tallies: np.ndarray, box: np.ndarray, state: np.ndarray, next_state: np.ndarray) -> int:
    """Count a transition, and return the dimension in which to cut the box, or -1."""
    best_cut, best_ratio = -1, SPLIT_MIN_F_RATIO
    for cut in range(len(state)):
        side = tallies[cut, int(state[cut] >= (box[0, cut] + box[1, cut]) / 2)]
        side[0] += 1.0
        for i in range(len(state)):
            side[1] += next_state[i] ** 2
            side[2 + i] += next_state[i]
        low, high = tallies[cut, 0], tallies[cut, 1]
        if min(low[0], high[0]) < SPLIT_MIN_VISITS:
            continue
        between = 0.0
        within = low[1] + high[1]
        for i in range(2, len(low)):
            between += (low[i] / low[0] - high[i] / high[0]) ** 2 * low[0] * high[0] / (low[0] + high[0])
            within -= low[i] ** 2 / low[0] + high[i] ** 2 / high[0]
        ratio = between / (max(within, 1e-12) / (low[0] + high[0] - 2.0))
        if ratio > best_ratio:
            best_cut, best_ratio = cut, ratio
    return best_cut
