"""What a step is worth. Lengths are in leg lengths, so one reward serves robots of every size."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

VEERING_COST = 2.0  # leg lengths for each radian turned further away, once far off the starting heading
VEERING_EASE_RAD = 0.7  # nearer than about this, the cost is quadratic
FALL_COST = 1.0  # leg lengths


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


def _veering(heading_rad: float) -> float:
    return VEERING_COST * math.hypot(heading_rad, VEERING_EASE_RAD)


def straight_ahead(step: Step) -> dict[str, float]:
    """Forward travel, less the growth of a cost on the net turn.

    A good gait wags its body, so a cost on each step's turn would teach standing still. Here a wag is
    repaid when it swings back, and only veering adds up.
    """
    if step.fell:
        return {"forward": 0.0, "heading": 0.0, "fall": -FALL_COST}
    heading = _veering(step.heading - step.turn) - _veering(step.heading)
    return {"forward": step.forward / step.leg_length, "heading": heading, "fall": 0.0}
