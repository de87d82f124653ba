"""The figure and table of the study on merging states (Arifuku, Kajikawa and Nomura, figures 2 and 3)."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from quadruped.grid_world import MOVES, SIZE
from quadruped.reports.plots import band, new_figure
from quadruped.studies.state_merging import BIN_EPISODES, METHODS, SeedResult
from quadruped.studies.statistics import bootstrap

QUANTITIES = ("success rate", "residual entropy")
STAGES = {"1-100": slice(0, 10), "101-200": slice(10, 20), "301-400": slice(30, 40)}  # of the bins

Pairs = list[list[SeedResult]]  # for each seed, an outcome for each method


def _curves(pairs: Pairs) -> np.ndarray:
    """By seed, method, quantity and bin."""
    return np.array([[outcome.curves for outcome in pair] for pair in pairs])


def merging_figure(pairs: Pairs) -> Figure:
    curves = _curves(pairs)
    episodes = (np.arange(curves.shape[-1]) + 0.5) * BIN_EPISODES
    figure, axes = new_figure(12, 3.8, columns=3)
    for quantity, name in enumerate(QUANTITIES):
        for method, label in enumerate(METHODS):
            band(axes[quantity], episodes, bootstrap(curves[:, method, quantity], np.mean), label)
        axes[quantity].set(xlabel="episode", title=f"{name}: mean of {len(pairs)} seeds, 95% band")
    axes[0].legend(frameon=False)
    _draw_map(axes[2], pairs[0][1])
    return figure


def merging_table(pairs: Pairs) -> list[dict[str, Any]]:
    curves = _curves(pairs)
    rows = [
        _row(f"{name}, episodes {stage}", curves[:, :, quantity, bins].mean(axis=2))
        for quantity, name in enumerate(QUANTITIES)
        for stage, bins in STAGES.items()
    ]
    state_counts = np.array([[len(np.unique(outcome.clusters)) for outcome in pair] for pair in pairs])
    return [*rows, _row("states at the end", state_counts)]


def _row(name: str, values: np.ndarray) -> dict[str, Any]:
    """Both methods share each seed's goal and starts, so the difference is taken seed by seed."""
    difference, low, high = bootstrap(values[:, 1] - values[:, 0], np.mean).tolist()
    means = dict(zip(METHODS, values.mean(axis=0).tolist()))
    return {"figure": name, **means, "difference": difference, "95% low": low, "95% high": high}


def _draw_map(axes: Any, outcome: SeedResult) -> None:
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
