"""A grid whose cells are merged by cluster analysis (Arifuku, Kajikawa and Nomura, sections 3 and 4)."""

import numpy as np
from numba import njit

from quadruped.errors import InputError

from ..spaces import States
from .base import ONE, Active, Experience, FeatureSettings, Regrouping
from .fixed import Grid

MAX_CELLS = 4096
MIN_CORRELATION = 0.9  # step 4
MIN_VISITS = 5  # before a state has data worth comparing
MAX_DISTANCE = 0.5  # between the data of two states that count as similar


class Clustered(Grid):
    """After each episode whose residual entropy is low enough, one analysis starts from a state it visited."""

    KIND = "clustered"
    STORED = (
        *Grid.STORED,
        "merge_entropy",
        "cluster_of",
        "tallies",
        "borders",
        "entropy_sum",
        "steps",
        "episodes",
        "visited",
    )
    adapts = True

    def __init__(self, states: States, settings: FeatureSettings, rng: np.random.Generator) -> None:
        super().__init__(states, settings, rng)
        if self.size > MAX_CELLS:
            raise InputError(f"clustered features merge {MAX_CELLS} cells at most. Use grid for this many joints.")
        self.merge_entropy = settings.merge_entropy
        self.cluster_of = np.arange(self.size)  # each cluster has the number of one of its cells
        self.tallies = np.zeros((self.size, len(states) + 2))  # summed unit moves, reward count R, visits
        cells = np.indices(self.cuts.tolist()).reshape(len(states), -1)
        strides = [int(np.prod(self.cuts[i + 1 :])) for i in range(len(states))]
        lower = [np.flatnonzero(cells[i] < self.cuts[i] - 1) for i in range(len(states))]
        self.borders = np.vstack([np.column_stack([low, low + stride]) for low, stride in zip(lower, strides)])
        self.episodes = 0
        self._begin_episode()

    def __call__(self, state: np.ndarray) -> Active:
        cell = super().__call__(state).numbers
        return Active(self.cluster_of[cell], ONE)

    def feature_of_cells(self) -> np.ndarray:
        return self.cluster_of

    def adapt(self, experience: Experience) -> list[Regrouping]:
        cluster = self(experience.state).numbers[0]
        _tally(self.tallies[cluster], experience.state, experience.next_state, experience.reward)
        self.visited[cluster] = True
        self.entropy_sum += experience.entropy
        self.steps += 1
        if not experience.ends_episode:
            return []
        residual_entropy = self.entropy_sum / self.steps  # equation 2
        visited = np.flatnonzero(self.visited)
        self._begin_episode()
        self.episodes += 1
        if residual_entropy > self.merge_entropy:
            return []
        start = visited[self.episodes % len(visited)]
        kept, gone = pair_to_merge(start, self.cluster_of[self.borders], self.tallies)
        if kept < 0:
            return []
        self.cluster_of[self.cluster_of == gone] = kept
        visits = self.tallies[[kept, gone], -1:]
        self.tallies[kept] = (self.tallies[[kept, gone]] / visits).mean(axis=0) * visits.mean()
        return [(kept, [kept, gone])]

    def _begin_episode(self) -> None:
        self.entropy_sum = 0.0
        self.steps = 0
        self.visited = np.zeros(self.size, bool)


@njit(cache=True)
def _tally(tally: np.ndarray, state: np.ndarray, next_state: np.ndarray, reward: float) -> None:
    move = next_state - state
    length = np.sqrt(np.sum(move * move))
    for i in range(len(move)):
        tally[i] += move[i] / length if length > 0 else 0.0
    tally[-2] += np.sign(reward)
    tally[-1] += 1.0


@njit(cache=True)
def _data(tally: np.ndarray) -> np.ndarray:
    """D: the mean move, whose length and angle are the paper's V, and the reward count for each visit."""
    return tally[:-1] / tally[-1]


@njit(cache=True)
def _candidate(state: int, borders: np.ndarray, tallies: np.ndarray) -> int:
    """The most similar neighbour, or -1. A tie goes to the next in cyclic order."""
    best, best_key = -1, (MAX_DISTANCE, 0)
    for k in range(len(borders)):
        other = borders[k, 0] + borders[k, 1] - state
        if other != state and (state == borders[k, 0] or state == borders[k, 1]) and tallies[other, -1] >= MIN_VISITS:
            difference = _data(tallies[state]) - _data(tallies[other])
            key = (np.sqrt(np.sum(difference * difference)), (other - state) % len(tallies))
            if key < best_key:
                best, best_key = other, key
    return best


@njit(cache=True)
def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    a, b = a - a.mean(), b - b.mean()
    return np.sum(a * b) / max(np.sqrt(np.sum(a * a) * np.sum(b * b)), 1e-12)


@njit(cache=True)
def pair_to_merge(start: int, borders: np.ndarray, tallies: np.ndarray) -> tuple[int, int]:
    """The four steps of section 3.3. Returns (-1, -1) if nothing is to be merged."""
    if tallies[start, -1] < MIN_VISITS:
        return -1, -1
    chain = [start]
    while True:
        candidate = _candidate(chain[-1], borders, tallies)  # step 1
        if candidate < 0:
            return -1, -1
        if len(chain) > 1 and candidate == chain[-2]:  # steps 2 and 3: the two chose each other
            return chain[-2], chain[-1]
        is_loop = candidate in chain
        chain.append(candidate)
        if is_loop:
            break
    best, best_correlation = (-1, -1), MIN_CORRELATION  # step 4
    for k in range(len(chain) - 1):
        correlation = _correlation(_data(tallies[chain[k]]), _data(tallies[chain[k + 1]]))
        if correlation > best_correlation:
            best, best_correlation = (chain[k], chain[k + 1]), correlation
    return best
