"""The drive task: track a commanded velocity. Lengths are in leg lengths, so it serves robots of every size."""

import math
from collections.abc import Sequence

import numpy as np

from quadruped.agents.limits import Limits
from quadruped.agents.stretch import Stretch
from quadruped.errors import InputError
from quadruped.physics import trotting_hz
from quadruped.physics.controller import FRAME_S, Easing
from quadruped.robot.model import Robot
from quadruped.tasks.footwork import DRAG_COST, OFF_FEET_COST
from quadruped.tasks.legs import RobotLegs
from quadruped.tasks.observation import Part
from quadruped.tasks.step import Command, Reward, Step
from quadruped.tasks.task import FALL_COST, Task
from quadruped.tasks.verdict import CLEAN

COMMAND_INTERVAL_S = 4.0  # on average
DRAWN_SHARES = np.array([0.5, 0.2, 0.25])  # of the top command, for random ones
STOP_SHARE = 0.1  # of the random commands
COMMAND_BOUND = 10.0  # times the top command
TILT_COST = 5.0  # leg lengths for each second and squared radian
# A stretch's score keeps this far inside what is clean, so that the gait is still clean in another engine or world.
SLIP_AIM = 0.5 * CLEAN.most_foot_slip
TILT_AIM_RAD = 0.4 * math.radians(CLEAN.most_tilt_deg)
LIFT_AIM_LEGS = 2.0 * CLEAN.least_foot_lift_legs
# A fine of 1 halves a score. The first three are for missing an aim by as much again.
SLIP_FINE = 0.2
TILT_FINE = 0.6
LIFT_FINE = 1.0
OFF_FEET_FINE = 10.0
DRIFT_FINE = 1.5  # for drifting across the command as fast as it moves along it
HEADING_FINE = 2.0  # for each radian off the starting heading, its start included, if it was not asked to turn


class Drive(Task):
    default_period_s = FRAME_S
    legs: RobotLegs

    def __init__(self, robot: Robot, imu: bool, period_s: float, own_reward: Reward | None) -> None:
        self.legs = RobotLegs(self.robot_for(robot))
        self._bounds = COMMAND_BOUND * self.legs.top_command
        self._most_drawn = DRAWN_SHARES * self.legs.top_command * (1, self.legs.can_sidestep, 1)
        # From m/s and rad/s to the feet's own speed in leg lengths a second.
        self._to_legs_s = (1 / self.legs.leg_length_m, 1 / self.legs.leg_length_m, self.legs.radius)
        command = Part("command", np.zeros(3), np.ones(3), (1.0, -1.0, -1.0), self._bounds)
        super().__init__(robot, imu, period_s, own_reward, [command])
        self.easing = Easing(0.0, np.full(len(robot.joints), math.inf))  # its actions are the commands themselves

    @staticmethod
    def robot_for(robot: Robot) -> Robot:
        return robot.widened()

    default_hz = staticmethod(trotting_hz)

    def reset(self, rng: np.random.Generator) -> None:
        self._is_command_set = False
        self._draw_command(rng)

    def set_command(self, command: Sequence[float]) -> None:
        try:
            asked = np.array(Command(*command), float)
        except (TypeError, ValueError):
            asked = np.full(3, np.nan)
        if not np.isfinite(asked).all():
            raise InputError(f"A command is three finite numbers, forward, sideways and turn, but it was {command}.")
        if not self.legs.can_sidestep:  # an axis that it does not have must not scale the others down
            asked[1] = np.clip(asked[1], -self._bounds[1], self._bounds[1])
        self._take(asked / max(1.0, np.abs(asked / self._bounds).max()))
        self._is_command_set = True

    def advance(self, rng: np.random.Generator) -> None:
        if not self._is_command_set and rng.uniform() < self.period_s / COMMAND_INTERVAL_S:
            self._draw_command(rng)

    def limits_of(self, policy: object) -> Limits:
        """The policy's own, or else the most that training asks for."""
        forward, sideways, turn = self._most_drawn.tolist()
        return getattr(policy, "limits", Limits(forward, forward, sideways, turn))

    def default_reward(self, step: Step) -> dict[str, float]:
        """`track` is how much nearer to the commanded motion the step was than standing still would be."""
        asked = [value * unit * step.period for value, unit in zip(step.command, self._to_legs_s)]
        made = [value * unit for value, unit in zip((step.forward, step.sideways, step.turn), self._to_legs_s)]
        return {
            "track": math.hypot(*asked) - math.dist(asked, made),
            "off_feet": -OFF_FEET_COST * step.off_feet * step.period,
            "drag": -DRAG_COST * step.drag / step.leg_length,
            "tilt": -TILT_COST * step.tilt**2 * step.period,
            "fall": -FALL_COST * step.fell,
        }

    def score(self, stretch: Stretch, off_course_rad: float) -> float:
        """Progress along the command, divided by its costs and faults. So the worst gait still beats standing."""
        asked = np.multiply(stretch.command, self._to_legs_s) * stretch.steps * self.period_s
        if self.own_reward or not asked.any():
            return super().score(stretch, off_course_rad)
        made = np.array([stretch.forward_legs, stretch.sideways_legs, stretch.turn_rad * self.legs.radius])
        direction = asked / np.linalg.norm(asked)
        progress = float(made @ direction)
        if progress <= 0:
            return progress / stretch.steps
        drift = float(np.linalg.norm(made - progress * direction))
        costs = max(0.0, progress - stretch.reward) + DRIFT_FINE * drift
        fines = costs / progress + self._faults(stretch, progress, turning=abs(direction[2]))
        return float(min(progress, math.hypot(*asked)) / (1.0 + fines) / stretch.steps)

    def _faults(self, stretch: Stretch, travel_legs: float, turning: float) -> float:
        """Fines for what only a whole stretch shows. `turning` is the share of the command that is a turn."""
        must_skid = turning * (not self.legs.can_sidestep)
        slip = stretch.slip_legs / travel_legs
        tilt_rad = math.sqrt(stretch.tilt_squared / stretch.steps)
        return float(
            SLIP_FINE * max(0.0, slip / SLIP_AIM - 1.0) * (1.0 - must_skid)
            + TILT_FINE * max(0.0, tilt_rad / TILT_AIM_RAD - 1.0) ** 2
            + LIFT_FINE * max(0.0, 1.0 - stretch.lifts_legs.min() / LIFT_AIM_LEGS)
            + OFF_FEET_FINE * stretch.off_feet / stretch.steps
            + HEADING_FINE * abs(stretch.heading_rad) * (not turning)
        )

    def _draw_command(self, rng: np.random.Generator) -> None:
        command = rng.uniform(-1, 1, 3) * self._most_drawn
        self._take(command * (rng.uniform() >= STOP_SHARE))

    def _take(self, command: np.ndarray) -> None:
        self.command = Command(*command.tolist())
        self.readings = {"command": command}
