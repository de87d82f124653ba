"""The default task: go fast and straight. Lengths are in leg lengths, so it serves robots of every size."""

import math

import numpy as np

from quadruped.agents.stretch import Stretch
from quadruped.tasks.footwork import Footwork
from quadruped.tasks.step import Step
from quadruped.tasks.task import FALL_COST, Task

VEERING_COST = 2.0  # leg lengths for each radian turned further away, once far off the starting heading
VEERING_EASE_RAD = 0.7  # nearer than about this, the cost is quadratic
HORIZON_S = 20.0  # a stretch's turn is charged as if it were kept up for this long


def _veering(heading_rad: float) -> float:
    return VEERING_COST * math.hypot(heading_rad, VEERING_EASE_RAD)


class Straight(Task):
    def reset(self, rng: np.random.Generator) -> None:
        self._footwork = Footwork(self.period_s)

    def default_reward(self, step: Step) -> dict[str, float]:
        """Forward travel, less the growth of a cost on the net turn, and less costs on not using the feet.

        A good gait wags its body, so a cost on each step's turn would teach standing still. Here a wag is
        repaid when it swings back, and only veering adds up.
        """
        forward_legs = step.forward / step.leg_length
        terms = {
            "forward": forward_legs,
            "heading": _veering(step.heading - step.turn) - _veering(step.heading),
            **self._footwork.terms(step, forward_legs),
            "fall": 0.0,
        }
        return dict.fromkeys(terms, 0.0) | {"fall": -FALL_COST} if step.fell else terms

    @property
    def rewards_heading(self) -> bool:
        return self.own_reward is None

    def score(self, stretch: Stretch, off_course_rad: float) -> float:
        """The cost of veering depends on the heading that earlier stretches left, so it is charged anew."""
        if not self.rewards_heading:
            return super().score(stretch, off_course_rad)
        charged = _veering(stretch.heading_rad) - _veering(stretch.heading_rad - stretch.turn_rad)
        repeats = max(1.0, HORIZON_S / (stretch.steps * self.period_s))
        veering = (_veering((off_course_rad + stretch.turn_rad) * repeats) - _veering(0.0)) / repeats
        return (stretch.reward + charged - veering) / stretch.steps
