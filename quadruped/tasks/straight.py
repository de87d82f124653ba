"""The default task: go fast and straight. Lengths are in leg lengths, so it serves robots of every size."""

import numpy as np

from quadruped.agents.rollout import Rollout
from quadruped.errors import InputError
from quadruped.robot.model import Robot
from quadruped.tasks import costs
from quadruped.tasks.state import Command, State
from quadruped.tasks.task import Task, Terms

VEERING_COST = 2.0  # leg lengths for each radian turned further away, once far off the starting heading
VEERING_EASE_RAD = 0.7  # nearer than about this, the cost is quadratic
HORIZON_S = 20.0  # a rollout's turn is charged as if it were kept up for this long
LOW_FOOT_COST = 0.6  # the share of its travel that is lost while a foot does not lift
LIFT_LEGS = (0.02, 0.06)  # a lift counts for nothing up to the first, and in full from the second
STRIDE_S = 0.8  # within which every foot should have lifted


def _veering(heading_rad: np.ndarray | float) -> np.ndarray:
    return VEERING_COST * np.hypot(heading_rad, VEERING_EASE_RAD)


class Straight(Task):
    mirror_signs = {}
    rewards_heading = True

    def __init__(self, robot: Robot, period_s: float, copies: int) -> None:
        super().__init__(robot, period_s, copies)
        self._recent_lifts_m = np.zeros((max(1, round(STRIDE_S / period_s)), copies, len(robot.legs)))

    def command(self, rng: np.random.Generator) -> Command:
        return Command(0.0, 0.0, 0.0)

    def bounded_command(self, command: np.ndarray) -> np.ndarray:
        raise InputError("This gait only goes straight, and cannot be driven. Train one that can with --agent cpg.")

    def reset(self, copy: int) -> None:
        self._recent_lifts_m[:, copy] = 0.0

    def reward(self, state: State) -> Terms:
        """Forward travel, less the growth of a cost on the net turn, and less costs on not using the feet.

        A good gait wags its body, so a cost on each step's turn would teach standing still. Here a wag is
        repaid when it swings back, and only veering adds up.
        """
        forward_legs = state.forward / state.leg_length
        terms = {
            "forward": forward_legs,
            "heading": _veering(state.heading - state.turn) - _veering(state.heading),
            "off_feet": costs.off_feet(state),
            "drag": costs.drag(state),
            "low_foot": -LOW_FOOT_COST * self._lift_shortfall(state) * np.maximum(forward_legs, 0.0),
        }
        if np.count_nonzero(state.fell):
            terms = {name: np.where(state.fell, 0.0, values) for name, values in terms.items()}
        return terms | {"fall": costs.fall(state)}

    def _lift_shortfall(self, state: State) -> np.ndarray:
        """From 0 if every foot has lifted well in the last stride, to 1 if one has not lifted."""
        recent_m = self._recent_lifts_m
        recent_m[:-1] = recent_m[1:]
        recent_m[-1] = state.lifts
        return np.asarray(np.interp(recent_m.max(axis=0).min(axis=1) / state.leg_length, LIFT_LEGS, (1.0, 0.0)))

    def score(self, rollout: Rollout, off_course_rad: float) -> float:
        """The cost of veering depends on the heading that earlier rollouts left, so it is charged anew."""
        charged = _veering(rollout.heading_rad) - _veering(rollout.heading_rad - rollout.turn_rad)
        repeats = max(1.0, HORIZON_S / (rollout.steps * self.period_s))
        veering = (_veering((off_course_rad + rollout.turn_rad) * repeats) - _veering(0.0)) / repeats
        return float(rollout.reward + charged - veering) / rollout.steps
