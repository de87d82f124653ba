"""The default task: go fast and straight. Lengths are in leg lengths, so it serves robots of every size."""

import math

from quadruped.tasks.step import Step
from quadruped.tasks.task import Task

VEERING_COST = 2.0  # leg lengths for each radian turned further away, once far off the starting heading
VEERING_EASE_RAD = 0.7  # nearer than about this, the cost is quadratic
FALL_COST = 1.0  # leg lengths


def _veering(heading_rad: float) -> float:
    return VEERING_COST * math.hypot(heading_rad, VEERING_EASE_RAD)


class Straight(Task):
    def default_reward(self, step: Step) -> dict[str, float]:
        """Forward travel, less the growth of a cost on the net turn.

        A good gait wags its body, so a cost on each step's turn would teach standing still. Here a wag is
        repaid when it swings back, and only veering adds up.
        """
        if step.fell:
            return {"forward": 0.0, "heading": 0.0, "fall": -FALL_COST}
        heading = _veering(step.heading - step.turn) - _veering(step.heading)
        return {"forward": step.forward / step.leg_length, "heading": heading, "fall": 0.0}
