"""What a reward is a function of."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np


class Step(NamedTuple):
    """The named quantities of one action."""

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
