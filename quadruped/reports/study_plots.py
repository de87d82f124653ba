"""Plots over seeds."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from quadruped.reports.plots import COLOURS, STYLES, band, literal, new_figure
from quadruped.studies.statistics import Result, bootstrap, finished
from quadruped.tasks.verdict import WALKS

Groups = Mapping[str, list[Result]]
STUDY_PLOT_INCHES = (4.2, 3.2)
LEAST_LOG_SPAN, MOST_FINE_SPAN = 15, 300  # the last time over the first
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
    _time_axis(axes, along)
    if not is_by_return:
        axes.axhline(_walking_m_s(groups), color="grey", ls=":")
    axes.set_ylabel("return" if is_by_return else "speed (m/s)")


def _time_axis(axes: Any, along: str) -> None:
    """Logarithmic, unless the study is too short for that to have numbers on it."""
    axes.set_xlabel(AXIS_LABELS[along])
    first, last = axes.dataLim.intervalx
    if not last > LEAST_LOG_SPAN * first > 0:
        axes.set_xlim(left=0)
        return
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    if last < MOST_FINE_SPAN * first:
        axes.xaxis.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:e}"[0] in "25" else "")


def study_curves(groups: Groups) -> dict[str, Figure]:
    """By what each shows. They are small enough for a phone, and `line_keys` is their legend."""
    figures = {}
    for along, label in AXIS_LABELS.items():
        figures[f"Learning against {label}"], axes = new_figure(*STUDY_PLOT_INCHES)
        draw_curves(axes, groups, along)
    figures["The share of seeds that walk"], axes = new_figure(*STUDY_PLOT_INCHES)
    for runs in groups.values():
        if done := finished(runs):
            axes.plot(_curves(done, "minutes")[0], _curves(done, "walks").sum(axis=0) / len(runs), marker=".")
    _time_axis(axes, "minutes")
    axes.set(ylabel="share of seeds that walk", ylim=(-0.03, 1.03))
    return figures


def line_keys(groups: Groups) -> list[tuple[str, tuple[str, str]]]:
    """The label of each line, with its style and colour."""
    labels = [label for label, runs in groups.items() if finished(runs)]
    return list(zip(labels, itertools.cycle(itertools.product(STYLES, COLOURS))))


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
