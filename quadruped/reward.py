"""What a step is worth. Lengths are in leg lengths, so one reward serves robots of every size."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

VEERING_COST = 0.3
FALL_COST = 1.0


class Step(NamedTuple):
    """The named quantities of one action, which a reward function is given."""

    forward: float  # m, along the body's own heading
    sideways: float  # m, to its left
    progress: float  # m, along the heading that the episode started with
    turn: float  # rad, to the left
    heading: float  # rad, the net turn since the episode started
    tilt: float  # rad
    height: float  # m, of the trunk's centre of mass
    fell: bool
    angles: np.ndarray  # rad
    action: np.ndarray  # -1 to 1
    leg_length: float  # m
    period: float  # s


Reward = Callable[[Step], float | Mapping[str, float]]  # a number, or named terms that are added


def straight_ahead(step: Step) -> dict[str, float]:
    return {
        "forward": 0.0 if step.fell else step.forward / step.leg_length,
        "heading": VEERING_COST * (abs(step.heading - step.turn) - abs(step.heading)),
        "fall": -FALL_COST if step.fell else 0.0,
    }
