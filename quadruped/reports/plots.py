"""What all plots share, and a run's learning curve."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text

from quadruped.files import replacing
from quadruped.render.lettering import lettering, shortened
from quadruped.run import Run
from quadruped.runs.problems import MeanReturn
from quadruped.tasks.verdict import GaitResult

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
STYLES = ("solid", "dashed", "dotted")  # as Matplotlib and CSS both call them


def new_figure(
    width: float = 7.0, height: float = 3.6, columns: int = 1, rows: int = 1, **options: Any
) -> tuple[Figure, Any]:
    figure = Figure((width, height), dpi=110, layout="constrained")
    axes = figure.subplots(rows, columns, **options)
    for panel in figure.axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.set_prop_cycle(color=COLOURS * len(STYLES), linestyle=[style for style in STYLES for _ in COLOURS])
    return figure, axes


def literal(text: str) -> str:
    """A user's text, so that Matplotlib can draw it, and neither typesets it as maths nor hides it from a legend."""
    return lettering(text).text.replace("$", r"\$").lstrip("_")


def png_of(figure: Figure) -> bytes:
    for text in figure.findobj(Text):
        if font := lettering(text.get_text()).font:
            text.get_fontproperties().set_file(font)
    png = io.BytesIO()
    figure.savefig(png, format="png", metadata={"Software": None})
    return png.getvalue()


def save_figure(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(png_of(figure))


def _column(run: Run, name: str) -> np.ndarray:
    """The places along the learning curve at which a progress column has a value, and those values."""
    along = run.problem.curve.along
    points = [(row[along], row[name]) for row in run.progress if not np.isnan(row.get(name, np.nan))]
    return np.reshape(points, (-1, 2)).T


def learning_curve(run: Run, result: GaitResult | MeanReturn) -> Figure:
    """It ends at the `result` of the run's final test."""
    curve = run.problem.curve
    end = run.progress[-1][curve.along] if run.progress else 0.0
    snapshots = [point for point in _column(run, curve.tested).T if point[0] < end]
    tested = np.array([*snapshots, (end, result.numbers()[curve.tested.removeprefix("test_")])])
    figure, axes = new_figure()
    axes.plot(*_column(run, curve.exploring), lw=1, label="while exploring")
    axes.plot(*tested.T, "o-", ms=4, label="tested, no exploration")
    if curve.walking is not None:
        axes.axhline(curve.walking, color="grey", ls=":", label="walking")
    axes.set(xlabel=curve.along_label, ylabel=curve.label)
    axes.set_title(
        literal(f"{shortened(run.problem.name)}, {shortened(run.config.agent_name)}, seed {run.config.seed}")
    )
    if run.config.world.is_course:  # where a gait may give up speed for height
        axes.lines[1].set_label("tested on the level")
        other = axes.twinx()
        other.plot(*_column(run, "difficulty"), color=COLOURS[2], label="the course's difficulty")
        other.set(ylabel="difficulty", ylim=(0, None))
    figure.legend(frameon=False, loc="outside lower center", ncols=4, fontsize="small")
    return figure


def band(axes: Any, x: np.ndarray, middle_low_high: np.ndarray, label: str) -> None:
    """A line with its interval shaded."""
    (line,) = axes.plot(x, middle_low_high[0], marker=".", ms=4, label=label)
    axes.fill_between(x, *middle_low_high[1:], color=line.get_color(), alpha=0.18, lw=0)
