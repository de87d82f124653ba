"""What a gait that can be driven is asked for in a video: a tour of its commands, or just one."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from quadruped import defaults
from quadruped.agents.limits import Limits
from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.runs.gait_test import played, traced
from quadruped.tasks.trace import Trace

TOUR_S = defaults.VIDEO_S


class Manoeuvre(NamedTuple):
    name: str
    shares: tuple[float, float, float]  # of the limits
    length: float  # in proportion to the others'


TOUR = (
    Manoeuvre("forward", (1.0, 0.0, 0.0), 5),
    Manoeuvre("curve", (0.6, 0.0, 0.6), 4),
    Manoeuvre("spin", (0.0, 0.0, -1.0), 4),
    Manoeuvre("sideways", (0.0, 1.0, 0.0), 3),
    Manoeuvre("back", (-1.0, 0.0, 0.0), 4),
    Manoeuvre("stop", (0.0, 0.0, 0.0), 3),
)


class Cue(NamedTuple):
    """For one action."""

    name: str = ""
    command: Sequence[float] | None = None  # None leaves it as it is


def tour(limits: Limits, period_s: float) -> list[Cue]:
    """A cue for each action. A robot that cannot go sideways is not asked to."""
    manoeuvres = [each for each in TOUR if limits.sideways_m_s or not each.shares[1]]
    ends = np.cumsum([each.length for each in manoeuvres]) / sum(each.length for each in manoeuvres)
    counts = np.diff(np.round(ends * TOUR_S / period_s), prepend=0).astype(int)
    return [
        Cue(each.name, limits.command_at(each.shares)) for each, count in zip(manoeuvres, counts) for _ in range(count)
    ]


def cues_for(env: QuadrupedEnv, policy: Policy, command: Sequence[float] | None = None) -> Iterator[Cue]:
    """Without end: the command, or else the tour if the gait can be driven."""
    limits = env.task.limits_of(policy)
    if command is None and limits:
        return itertools.cycle(tour(limits, env.period_s))
    return itertools.repeat(Cue(command=command))


def trace_tour(env: QuadrupedEnv, policy: Policy) -> Trace:
    return traced(env, played(env, policy, (cue.command for cue in cues_for(env, policy))), TOUR_S)
