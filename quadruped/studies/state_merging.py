"""Profit Sharing on the 8 x 8 grid, with and without merging (Arifuku, Kajikawa and Nomura, figures 2 and 3)."""

from typing import NamedTuple

import numpy as np

from quadruped.agents.profit_sharing import ProfitSharing
from quadruped.agents.protocol import TaskSpec
from quadruped.agents.transition import Transition
from quadruped.grid_world import SIZE, GridWorld
from quadruped.studies.pool import map_unordered

EPISODES = 400
BIN_EPISODES = 10
METHODS = {"without merging": "grid", "with merging": "clustered"}


class SeedResult(NamedTuple):
    curves: np.ndarray  # success and residual entropy, for each bin of episodes
    clusters: np.ndarray  # for each cell
    moves: np.ndarray
    goal: tuple[int, ...]


def learn(seed: int, features: str) -> SeedResult:
    env = GridWorld(goal_seed=seed)
    agent = ProfitSharing(TaskSpec(env.observation_space, env.action_space), seed, critic=features)
    env.reset(seed=seed)
    episodes = []
    for _ in range(EPISODES):
        cell, arrived, out_of_time = env.reset()[0], False, False
        while not (arrived or out_of_time):
            action = agent.act(cell)
            next_cell, reward, arrived, out_of_time, info = env.step(action)
            agent.learn(Transition(cell, action, reward, next_cell, arrived, out_of_time, info))
            cell = next_cell
        episodes.append((arrived, agent.residual_entropy))
    table = agent.table
    cells = list(np.ndindex(SIZE, SIZE))
    clusters = np.array([table.features(table.states(cell)).numbers[0] for cell in cells])
    curves = np.reshape(episodes, (-1, BIN_EPISODES, 2)).mean(axis=1).T
    return SeedResult(curves, clusters.reshape(SIZE, SIZE), np.array([table(cell) for cell in cells]), env.goal)


def _both(seed: int) -> list[SeedResult]:
    return [learn(seed, features) for features in METHODS.values()]


def state_merging(seeds: range, workers: int | None) -> list[list[SeedResult]]:
    """For each seed, an outcome for each of METHODS."""
    outcomes = {}
    for seed, outcome in map_unordered(_both, seeds, workers):
        if isinstance(outcome, BaseException):
            raise outcome
        outcomes[seed] = outcome
    return [outcomes[seed] for seed in seeds]
