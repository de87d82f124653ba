"""Plots of one gait."""

import math
from typing import cast

import numpy as np
from matplotlib.figure import Figure

from quadruped.agents.actor_critic import ActorCritic
from quadruped.agents.registry import AGENTS, agent_class
from quadruped.render.lettering import shortened
from quadruped.reports.plots import COLOURS, literal, new_figure
from quadruped.robot.model import Robot
from quadruped.robot.names import leg_names
from quadruped.run import Run
from quadruped.tasks.trace import Trace

SHOWN_S = 3.2  # the end of the trial
SMOOTHING_S = 0.15
MAX_DRAWN_CELLS = 4096


def _last(trace: Trace) -> np.ndarray:
    return np.asarray(trace.times_s() >= trace.times_s()[-1] - SHOWN_S)


def footfalls(robot: Robot, trace: Trace) -> Figure:
    figure, axes = new_figure(height=1.5 + 0.4 * len(robot.legs))
    shown = _last(trace)
    for row, down in enumerate(trace.footfalls().feet_down[shown].T):
        axes.fill_between(
            trace.times_s()[shown], row - 0.35, row + 0.35, where=down, step="mid", color=COLOURS[0], lw=1
        )
    figure.legend(axes.collections[:1], ["the foot is on the ground"], frameon=False, loc="outside upper right")
    axes.set_yticks(range(len(robot.legs)), leg_names(robot))
    axes.set(xlabel="time (s)", ylim=(len(robot.legs) - 0.5, -0.5), xlim=trace.times_s()[shown][[0, -1]] + [-1e-3, 0])
    return figure


def joint_angles(robot: Robot, trace: Trace) -> Figure:
    figure, axes = new_figure(height=0.8 + 0.95 * len(robot.legs), rows=len(robot.legs), sharex=True)
    shown = _last(trace)
    for panel, leg in zip(axes, robot.legs):
        for joint in leg.joints:
            panel.plot(
                trace.times_s()[shown],
                trace.track().angles_rad[shown, joint],
                label=literal(f"{joint}  {shortened(robot.joints[joint].name, 29)}"),
            )
        panel.legend(frameon=False, fontsize=8, loc="center left", bbox_to_anchor=(1, 0.5))
        panel.set_ylabel("rad")
    axes[-1].set_xlabel("time (s)")
    return figure


def path_from_above(trace: Trace) -> Figure:
    figure, axes = new_figure(height=2.8)
    axes.axhline(0, color="grey", ls=":", label="starting heading")
    axes.plot(*trace.track().positions_m[:, :2].T, label="trunk")
    axes.plot(0, 0, "ko")
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xlabel="ahead (m)", ylabel="left (m)")
    axes.legend(frameon=False)
    return figure


def velocities(trace: Trace) -> Figure:
    """Asked against achieved, which is smoothed to take out the wag of each stride."""
    figure, axes = new_figure(height=4.6, rows=3, sharex=True)
    period_s = trace.steps[0].period
    times_s = period_s * np.arange(1, len(trace.steps) + 1)
    asked = trace.each("command")
    made = np.column_stack([trace.each(name) for name in ("forward", "sideways", "turn")]) / period_s
    weights = np.exp(-0.5 * ((times_s[:, None] - times_s) / SMOOTHING_S) ** 2)
    smoothed = weights @ made / weights.sum(axis=1, keepdims=True)
    for axis, (panel, label) in enumerate(zip(axes, ("forward (m/s)", "sideways (m/s)", "turn (rad/s)"))):
        panel.step(times_s, asked[:, axis], color="grey", ls="--", label="asked")
        panel.plot(times_s, smoothed[:, axis], color=COLOURS[0], label="achieved")
        panel.set_ylabel(label)
    axes[1].sharey(axes[0])
    axes[0].legend(frameon=False)
    axes[-1].set_xlabel("time (s)")
    return figure


def critic_cells(run: Run) -> Figure | None:
    """The value of each cell, if the agent has a grid critic that is small enough to draw."""
    agent = run.config.agent_name
    if agent not in AGENTS or not issubclass(agent_class(agent), ActorCritic):
        return None
    values = cast(ActorCritic, run.learner()).critic.cell_values()
    if values is None or values.size > MAX_DRAWN_CELLS:
        return None
    cuts = values.shape
    half = len(cuts) // 2
    figure, axes = new_figure(height=4.6)
    image = axes.imshow(np.ma.masked_equal(values, 0).reshape(math.prod(cuts[:half]), -1), cmap="viridis")
    for part, set_ticks, turn in ((cuts[:half], axes.set_yticks, 0), (cuts[half:], axes.set_xticks, 90)):
        names = ["".join(map(str, cell)) for cell in np.ndindex(*part)]
        every = max(1, len(names) // 16)
        set_ticks(range(0, len(names), every), names[::every], fontsize=7, rotation=turn)
    axes.set(ylabel=f"part of the range of joints 0 to {half - 1}", xlabel=f"and of joints {half} on (0 is the lowest)")
    figure.colorbar(image, label="value (blank: never visited)")
    return figure
