"""Profit Sharing on the 8 x 8 grid, with and without merging (Arifuku, Kajikawa and Nomura, figures 2 and 3)."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from quadruped.agents.profit_sharing import ProfitSharing
from quadruped.agents.protocol import Task, Transition
from quadruped.grid_world import MOVES, SIZE, GridWorld
from quadruped.studies.pool import map_unordered
from quadruped.studies.statistics import bootstrap
from quadruped.views.plots import band, new_figure

EPISODES, BIN_EPISODES = 400, 10
METHODS = {"without merging": "grid", "with merging": "clustered"}
STAGES = {"1-100": slice(0, 10), "101-200": slice(10, 20), "301-400": slice(30, 40)}  # of the bins


class Outcome(NamedTuple):
    curves: np.ndarray  # success and residual entropy, for each bin of episodes
    clusters: np.ndarray  # for each cell
    moves: np.ndarray
    goal: tuple[int, ...]


def learn(seed: int, features: str) -> Outcome:
    env = GridWorld(goal_seed=seed)
    agent = ProfitSharing(Task(env.observation_space, env.action_space), seed, critic=features)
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
    table, cells = agent.table, list(np.ndindex(SIZE, SIZE))
    clusters = np.array([table.features(table.states(cell))[0][0] for cell in cells])
    curves = np.reshape(episodes, (-1, BIN_EPISODES, 2)).mean(axis=1).T
    return Outcome(curves, clusters.reshape(SIZE, SIZE), np.array([table(cell) for cell in cells]), env.goal)


def _both(seed: int) -> list[Outcome]:
    return [learn(seed, features) for features in METHODS.values()]


def state_merging(seeds: range, workers: int | None) -> tuple[Figure, list[dict[str, Any]]]:
    outcomes = {}
    for seed, outcome in map_unordered(_both, seeds, workers):
        if isinstance(outcome, BaseException):
            raise outcome
        outcomes[seed] = outcome
    pairs = [outcomes[seed] for seed in seeds]
    curves = np.array([[outcome.curves for outcome in pair] for pair in pairs])  # seed, method, quantity, bin
    figure, axes = new_figure(12, 3.8, columns=3)
    rows = []
    for quantity, name in enumerate(("success rate", "residual entropy")):
        for method, label in enumerate(METHODS):
            episodes = (np.arange(curves.shape[-1]) + 0.5) * BIN_EPISODES
            band(axes[quantity], episodes, bootstrap(curves[:, method, quantity], np.mean), label)
        axes[quantity].set(xlabel="episode", title=f"{name}: mean of {len(seeds)} seeds, 95% band")
        rows += [
            _row(f"{name}, episodes {stage}", curves[:, :, quantity, bins].mean(axis=2))
            for stage, bins in STAGES.items()
        ]
    rows.append(_row("states at the end", np.array([[len(np.unique(o.clusters)) for o in pair] for pair in pairs])))
    axes[0].legend(frameon=False)
    _draw_map(axes[2], pairs[0][1])
    return figure, rows


def _row(name: str, values: np.ndarray) -> dict[str, Any]:
    """Both methods share each seed's goal and starts, so the difference is taken seed by seed."""
    difference, low, high = bootstrap(values[:, 1] - values[:, 0], np.mean).tolist()
    means = dict(zip(METHODS, values.mean(axis=0).tolist()))
    return {"figure": name, **means, "difference": difference, "95% low": low, "95% high": high}


def _draw_map(axes: Any, outcome: Outcome) -> None:
    numbers = np.unique(outcome.clusters, return_inverse=True)[1].reshape(SIZE, SIZE)
    axes.imshow(numbers * 7 % 20, cmap="tab20", alpha=0.55)
    for row, column in np.argwhere(np.diff(numbers, axis=0)):
        axes.plot([column - 0.5, column + 0.5], [row + 0.5] * 2, "k-")
    for row, column in np.argwhere(np.diff(numbers, axis=1)):
        axes.plot([column + 0.5] * 2, [row - 0.5, row + 0.5], "k-")
    arrows = dict(zip(MOVES, "↑↓←→"))
    for cell, move in zip(np.ndindex(SIZE, SIZE), outcome.moves):
        axes.text(*cell[::-1], "G" if cell == outcome.goal else arrows[MOVES[move]], ha="center", va="center")
    axes.set(xticks=[], yticks=[], title=f"first seed: 64 cells in {numbers.max() + 1} states")
