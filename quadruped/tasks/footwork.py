"""The reward's terms that keep a robot on its feet."""

from collections import deque

import numpy as np

from quadruped.tasks.step import Step

OFF_FEET_COST = 2.0  # leg lengths for each second
DRAG_COST = 0.3  # for each leg length that the average foot moves near the ground
LOW_FOOT_COST = 0.6  # the share of its travel that is lost while a foot does not lift
LIFT_LEGS = (0.02, 0.06)  # a lift counts for nothing up to the first, and in full from the second
STRIDE_S = 0.8  # within which every foot should have lifted


class Footwork:
    """It remembers the last stride, so each episode needs a new one."""

    def __init__(self, period_s: float) -> None:
        self._recent_lifts_m: deque[np.ndarray] = deque(maxlen=max(1, round(STRIDE_S / period_s)))

    def terms(self, step: Step, travel_legs: float) -> dict[str, float]:
        """The costs of a step that made `travel_legs` in the wanted direction."""
        self._recent_lifts_m.append(step.lifts)
        lowest_lift_legs = np.max(self._recent_lifts_m, axis=0).min() / step.leg_length
        shortfall = float(np.interp(lowest_lift_legs, LIFT_LEGS, (1.0, 0.0)))
        return {
            "off_feet": -OFF_FEET_COST * step.off_feet * step.period,
            "drag": -DRAG_COST * step.drag / step.leg_length,
            "low_foot": -LOW_FOOT_COST * shortfall * max(travel_legs, 0.0),
        }
