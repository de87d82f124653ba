"""The drive task: track a commanded velocity. Lengths are in leg lengths, so it serves robots of every size."""

import math

import numpy as np
from numba import njit

from quadruped.agents.limits import Limits
from quadruped.agents.rollout import Rollout
from quadruped.robot.model import Robot
from quadruped.tasks import costs
from quadruped.tasks.legs import RobotLegs
from quadruped.tasks.state import State
from quadruped.tasks.task import Task, Terms
from quadruped.tasks.verdict import CLEAN

COMMAND_INTERVAL_S = 4.0  # on average
DRAWN_SHARES = np.array([0.5, 0.2, 0.25])  # of the top command, for random ones
STOP_SHARE = 0.1  # of the random commands
COMMAND_BOUND = 10.0  # times the top command
TILT_COST = 5.0  # leg lengths for each second and squared radian
# A rollout's score keeps this far inside what is clean, so that the gait is still clean in another engine or world.
SLIP_AIM = 0.5 * CLEAN.most_foot_slip
TILT_AIM_RAD = 0.4 * math.radians(CLEAN.most_tilt_deg)
LIFT_AIM_LEGS = 2.0 * CLEAN.least_foot_lift_legs
CLEAN_MARGIN = 0.85  # of each limit, within which a rollout counts as clean
# A penalty of 1 halves a score. The first three are for missing an aim by as much again.
SLIP_WEIGHT = 0.2
TILT_WEIGHT = 0.6
LIFT_WEIGHT = 1.0
UNCLEAN_SLIP_WEIGHT = 0.4  # for sliding as much again as a clean gait may
OFF_FEET_WEIGHT = 10.0
DRIFT_WEIGHT = 1.5  # for drifting across the command as fast as it moves along it
HEADING_WEIGHT = 2.0  # for each radian off the starting heading, its start included, if it was not asked to turn


class Drive(Task):
    is_smooth = True
    command_interval_s = COMMAND_INTERVAL_S
    mirror_signs = {"command": (1, -1, -1)}
    legs: RobotLegs

    def __init__(self, robot: Robot, period_s: float, copies: int) -> None:
        super().__init__(robot, period_s, copies)
        self.legs = legs = RobotLegs(self.robot)
        self.bounds = {"command": COMMAND_BOUND * legs.top_command}
        self._most_drawn = DRAWN_SHARES * legs.top_command * (1, legs.can_sidestep, 1)
        # From m/s and rad/s to the feet's own speed in leg lengths a second.
        self._to_legs_s = np.array([1 / legs.leg_length_m, 1 / legs.leg_length_m, legs.radius])

    def command(self, rng: np.random.Generator) -> np.ndarray:
        command = rng.uniform(-1, 1, 3) * self._most_drawn
        return np.asarray(command * (rng.uniform() >= STOP_SHARE))

    def bounded_command(self, command: np.ndarray) -> np.ndarray:
        """One that is past the observation's bounds is scaled down, and keeps its direction."""
        bounds = self.bounds["command"]
        if not self.legs.can_sidestep:  # an axis that it does not have must not scale the others down
            command[1] = np.clip(command[1], -bounds[1], bounds[1])
        return np.asarray(command / max(1.0, np.abs(command / bounds).max()))

    def observe(self, state: State) -> Terms:
        return {"command": state.command}

    def reward(self, state: State) -> Terms:
        return {
            "track": _track(state.command, state.period, state.forward, state.sideways, state.turn, self._to_legs_s),
            "off_feet": costs.off_feet(state),
            "drag": costs.drag(state),
            "tilt": np.square(state.tilt) * (-TILT_COST * state.period),
            "fall": costs.fall(state),
        }

    def limits_of(self, policy: object) -> Limits:
        """The policy's own, or else the most that training asks for."""
        forward, sideways, turn = self._most_drawn.tolist()
        return getattr(policy, "limits", Limits(forward, forward, sideways, turn))

    def score(self, rollout: Rollout, off_course_rad: float) -> float:
        """Progress along the command, divided by its penalties. So the worst gait still beats standing."""
        asked = np.multiply(rollout.command, self._to_legs_s) * rollout.steps * self.period_s
        if not asked.any():
            return super().score(rollout, off_course_rad)
        made = np.array([rollout.forward_legs, rollout.sideways_legs, rollout.turn_rad * self.legs.radius])
        direction = asked / np.linalg.norm(asked)
        progress = float(made @ direction)
        if progress <= 0:
            return progress / rollout.steps
        drift = float(np.linalg.norm(made - progress * direction))
        losses = max(0.0, progress - rollout.reward) + DRIFT_WEIGHT * drift
        turn_share = abs(direction[2])
        heading_penalty = 0.0 if turn_share else HEADING_WEIGHT * abs(rollout.heading_rad)
        penalty = losses / progress + heading_penalty + self._form_penalty(rollout, progress, turn_share)
        return float(min(progress, math.hypot(*asked)) / (1.0 + penalty) / rollout.steps)

    def is_clean(self, rollout: Rollout) -> bool:
        tilt_deg = math.degrees(math.sqrt(rollout.tilt_squared / rollout.steps))
        return bool(
            rollout.slip_legs <= CLEAN_MARGIN * CLEAN.most_foot_slip * rollout.forward_legs
            and tilt_deg <= CLEAN_MARGIN * CLEAN.most_tilt_deg
            and CLEAN_MARGIN * rollout.lifts_legs.min() >= CLEAN.least_foot_lift_legs
            and rollout.off_feet <= CLEAN.most_off_feet_share * rollout.steps
        )

    def _form_penalty(self, rollout: Rollout, travel_legs: float, turn_share: float) -> float:
        """For what only a whole rollout shows. `turn_share` is the share of the command that is a turn."""
        skidding_share = 0.0 if self.legs.can_sidestep else turn_share
        slip = rollout.slip_legs / travel_legs
        tilt_rad = math.sqrt(rollout.tilt_squared / rollout.steps)
        slip_penalty = SLIP_WEIGHT * max(0.0, slip / SLIP_AIM - 1.0)
        slip_penalty += UNCLEAN_SLIP_WEIGHT * max(0.0, slip / (CLEAN_MARGIN * CLEAN.most_foot_slip) - 1.0)
        slip_penalty *= 1.0 - skidding_share
        tilt_penalty = TILT_WEIGHT * max(0.0, tilt_rad / TILT_AIM_RAD - 1.0) ** 2
        lift_penalty = LIFT_WEIGHT * max(0.0, 1.0 - rollout.lifts_legs.min() / LIFT_AIM_LEGS)
        off_feet_penalty = OFF_FEET_WEIGHT * rollout.off_feet / rollout.steps
        return float(slip_penalty + tilt_penalty + lift_penalty + off_feet_penalty)


@njit(cache=True)
def _track(
    command: np.ndarray, period_s: float, forward: np.ndarray, sideways: np.ndarray, turn: np.ndarray, units: np.ndarray
) -> np.ndarray:
    """How much nearer to the commanded motion each copy's step was than standing still would be."""
    gains = np.empty(len(command))
    for row in range(len(command)):
        made = (forward[row], sideways[row], turn[row])
        asked_squared = missed_squared = 0.0
        for axis in range(3):
            asked = command[row, axis] * units[axis] * period_s
            asked_squared += asked**2
            missed_squared += (asked - made[axis] * units[axis]) ** 2
        gains[row] = math.sqrt(asked_squared) - math.sqrt(missed_squared)
    return gains
