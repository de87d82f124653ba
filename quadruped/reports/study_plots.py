"""Plots over seeds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from quadruped.reports.plots import band, literal, new_figure
from quadruped.studies.statistics import Result, bootstrap, finished
from quadruped.tasks.verdict import WALKS

Groups = Mapping[str, list[Result]]
AXIS_LABELS = {"minutes": "robot minutes", "clock_s": "seconds of training on the clock"}


def _curves(runs: list[Result], name: str) -> np.ndarray:
    """A row for each seed. Runs that were grouped by hand are cut to the shortest."""
    points = min(len(run["curve"]) for run in runs)
    return np.array([[point[name] for point in run["curve"][:points]] for run in runs], float)


def _walking_m_s(groups: Groups) -> float:
    return float(
        next((WALKS.least_speed_legs_s * run["leg_length_m"] for runs in groups.values() for run in finished(runs)), 0)
    )


def draw_curves(axes: Any, groups: Groups, along: str) -> None:
    """Of the speed, or on a user's own task of the return."""
    is_by_return = all(run.get("task") for runs in groups.values() for run in finished(runs))
    for label, runs in groups.items():
        if done := finished(runs):
            values = _curves(done, "mean_return" if is_by_return else "speed_m_s")
            band(axes, np.median(_curves(done, along), axis=0), bootstrap(values), literal(label))
    if not is_by_return:
        axes.axhline(_walking_m_s(groups), color="grey", ls=":")
    axes.set_ylabel("return" if is_by_return else "speed (m/s)")
    _log_time(axes, along)


def _log_time(axes: Any, along: str) -> None:
    axes.set(xlabel=AXIS_LABELS[along], xscale="log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:e}"[0] in "25" else "")


def study_curves(groups: Groups) -> Figure:
    figure, axes = new_figure(13, 3.8 + 0.22 * (len(groups) // 3), columns=3)
    draw_curves(axes[0], groups, "minutes")
    draw_curves(axes[1], groups, "clock_s")
    for runs in groups.values():
        if done := finished(runs):
            axes[2].plot(_curves(done, "minutes")[0], _curves(done, "walks").sum(axis=0) / len(runs), marker=".")
    _log_time(axes[2], "minutes")
    axes[2].set(ylabel="share of seeds that walk", ylim=(-0.03, 1.03))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def speed_ranking(groups: Groups) -> Figure:
    """Each seed's final speed, with the median and its 95% interval."""
    figure, axes = new_figure(9, 1.2 + 0.3 * len(groups))
    for row, runs in enumerate(groups.values()):
        speeds = np.array([run["speed_m_s"] for run in finished(runs)] or [np.nan])
        median, low, high = bootstrap(speeds)
        axes.plot(speeds, np.full(len(speeds), row), ".", color="#999999")
        axes.errorbar(median, row, xerr=[[median - low], [high - median]], fmt="o", color="#0072b2", capsize=3)
    axes.axvline(_walking_m_s(groups), color="grey", ls=":")
    axes.set_yticks(range(len(groups)), map(literal, groups))
    axes.set(xlabel="speed (m/s): seeds, median and 95% interval; dotted is walking", ylim=(len(groups) - 0.5, -0.5))
    return figure
