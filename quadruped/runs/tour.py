"""What a gait that can be driven is asked for in a video: a tour of its commands, or just one."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from quadruped import defaults
from quadruped.agents.limits import Limits
from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.runs.gait_test import start_trial, traced
from quadruped.tasks.trace import Trace

TOUR_S = defaults.VIDEO_S


class Leg(NamedTuple):
    name: str
    shares: tuple[float, float, float]  # of the limits
    length: float  # in proportion to the others'


TOUR = (
    Leg("forward", (1.0, 0.0, 0.0), 5),
    Leg("curve", (0.6, 0.0, 0.6), 4),
    Leg("spin", (0.0, 0.0, -1.0), 4),
    Leg("sideways", (0.0, 1.0, 0.0), 3),
    Leg("back", (-1.0, 0.0, 0.0), 4),
    Leg("stop", (0.0, 0.0, 0.0), 3),
)


class Order(NamedTuple):
    """For one action."""

    name: str = ""
    command: Sequence[float] | None = None  # None leaves it as it is


def tour(limits: Limits, period_s: float) -> list[Order]:
    """An order for each action. A robot that cannot go sideways is not asked to."""
    legs = [leg for leg in TOUR if limits.sideways_m_s or not leg.shares[1]]
    ends = np.cumsum([leg.length for leg in legs]) / sum(leg.length for leg in legs)
    counts = np.diff(np.round(ends * TOUR_S / period_s), prepend=0).astype(int)
    return [Order(leg.name, limits.command_at(leg.shares)) for leg, count in zip(legs, counts) for _ in range(count)]


def orders_for(env: QuadrupedEnv, policy: Policy, command: Sequence[float] | None = None) -> Iterator[Order]:
    """Without end: the command, or else the tour if the gait can be driven."""
    limits = env.task.limits_of(policy)
    if command is None and limits:
        return itertools.cycle(tour(limits, env.period_s))
    return itertools.repeat(Order(command=command))


def obey(env: QuadrupedEnv, policy: Policy, orders: Iterator[Order], trial: int = 0) -> Iterator[tuple[Order, float]]:
    """From the stance, take an action for each order, and give the order with the action's reward."""
    first = next(orders)
    observation = start_trial(env, policy, trial, first.command)
    for order in itertools.chain([first], orders):
        if order.command is not None:
            env.drive(*order.command)
        observation, reward, _, _, _ = env.step(policy(observation))
        yield order, reward


def trace_tour(env: QuadrupedEnv, policy: Policy) -> Trace:
    return traced(env, (reward for _, reward in obey(env, policy, orders_for(env, policy))), TOUR_S)
