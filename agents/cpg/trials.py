"""What a stage asks of one trial, and what it is told."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

# Short trials in one world overfit it, so each trial of a search has a world of its own.
VARIED = {"friction": (0.6, 1.0), "mass": (0.9, 1.15), "offset_rad": (0.0, 0.012)}
SPIN_UP_RANGE = 1.55  # times the servos' own, each way
WEAKEST = 0.7  # times their torque, as on a sagging battery


class TrialPlan(NamedTuple):
    axis: int
    sign: float  # the side of that axis
    judged_s: float
    harshness: float | None = None  # of the servos, from -1 to 1, in a varied world; None for the run's own
    is_slow: bool = False  # whether it is of the slow gait, which weak servos trouble as sluggish ones do a trot
    obstacle: tuple[str, int] | None = None  # its kind and its level

    @property
    def world(self) -> Mapping[str, Any]:
        if self.harshness is None:
            return {}
        if self.obstacle:
            return VARIED | {"friction": (0.7, 0.9)}
        if self.is_slow:
            return VARIED | {"strength": float(np.interp(self.harshness, (-1, 1), (1.0, WEAKEST)))}
        return VARIED | {"spin_up": SPIN_UP_RANGE**self.harshness}


class TrialResult(NamedTuple):
    plan: TrialPlan
    blend: np.ndarray
    score: float  # minus infinity for a fall
    velocity: np.ndarray
    risk: float
    is_clean: bool  # or, on an obstacle, whether it has crossed


class Results(NamedTuple):
    """Of a stage's list of trials."""

    scores: np.ndarray
    velocities: np.ndarray
    are_clean: np.ndarray
