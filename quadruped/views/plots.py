"""What all plots share, and a run's learning curve."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from quadruped.files import replacing
from quadruped.runs.gait_test import WALKING_LEGS_S
from quadruped.runs.run import Run

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")


def new_figure(
    width: float = 7.0, height: float = 3.6, columns: int = 1, rows: int = 1, **options: Any
) -> tuple[Figure, Any]:
    figure = Figure((width, height), dpi=110, layout="constrained")
    axes = figure.subplots(rows, columns, **options)
    for panel in figure.axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.set_prop_cycle(color=COLOURS * 3, linestyle=[style for style in ("-", "--", ":") for _ in COLOURS])
    return figure, axes


def literal(text: str) -> str:
    """A user's text, so that Matplotlib neither typesets it as maths nor hides it from a legend."""
    return text.replace("$", r"\$").lstrip("_")


def save_figure(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png")


def column(run: Run, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Robot minutes, or steps where there is no robot, and the values of a progress column at them."""
    along = "steps" if run.config.gymnasium_id else "minutes"
    points = [(row[along], row[name]) for row in run.progress if not np.isnan(row.get(name, np.nan))]
    x, y = np.reshape(points, (-1, 2)).T
    return x, y


def learning_curve(run: Run) -> Figure:
    figure, axes = new_figure()
    has_robot = not run.config.gymnasium_id
    axes.plot(*column(run, "path_speed_m_s" if has_robot else "episode_return"), lw=1, label="while exploring")
    axes.plot(
        *column(run, "test_speed_m_s" if has_robot else "test_mean_return"), "o-", ms=4, label="tested, no exploration"
    )
    if has_robot:
        axes.axhline(WALKING_LEGS_S * run.robot.leg_length_m, color="grey", ls=":", label="walking")
    axes.set(xlabel="robot minutes" if has_robot else "steps", ylabel="speed (m/s)" if has_robot else "return")
    axes.set_title(
        literal(f"{run.config.gymnasium_id or run.robot.name}, {run.config.agent_name}, seed {run.config.seed}")
    )
    axes.legend(frameon=False)
    return figure


def band(axes: Any, x: np.ndarray, middle_low_high: np.ndarray, label: str) -> None:
    (line,) = axes.plot(x, middle_low_high[0], marker=".", ms=4, label=label)
    axes.fill_between(x, *middle_low_high[1:], color=line.get_color(), alpha=0.18, lw=0)
