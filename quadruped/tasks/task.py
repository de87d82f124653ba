"""What a task gives to an environment. Users subclass it: docs/tasks.md has an example."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from quadruped import defaults
from quadruped.agents.legs import Legs
from quadruped.agents.limits import Limits
from quadruped.agents.protocol import mean_reward
from quadruped.agents.rollout import Rollout
from quadruped.physics import default_hz, trotting_hz
from quadruped.physics.controller import FRAME_S, Easing
from quadruped.robot.model import Robot
from quadruped.tasks.state import State

Terms = Mapping[str, Any]  # by name: an array with a row for each copy of the robot


class Task:
    """One object serves all the copies of an environment. A single environment has one copy."""

    sensors: Sequence[str] = ("angles",)  # observed unless `observe` lists others
    # Whether actions go to the servos as they are, every 20 ms and over the wide range, and are not poses to ease to.
    is_smooth = False
    command_interval_s = math.inf  # on average, until a command is drawn anew
    bounds: Mapping[str, Any] = {}  # of its own parts of the observation, if they have any
    # If it treats left and right alike: what swapping them does to each number of its own parts.
    mirror_signs: Mapping[str, Sequence[float]] | None = None

    def __init__(self, robot: Robot, period_s: float, copies: int) -> None:
        self.robot = self.robot_for(robot)
        self.period_s = period_s
        self.copies = copies

    def command(self, rng: np.random.Generator) -> Any:
        """Draw what one copy is asked for, as some numbers. The state has them as its `command`."""
        return ()

    def reset(self, copy: int) -> None:
        """Forget a copy's last episode."""

    def observe(self, state: State) -> Terms:
        """Its own parts of the observation."""
        return {}

    def reward(self, state: State) -> Terms:
        """The terms whose sum is the reward."""
        raise NotImplementedError

    def endings(self, state: State) -> Terms:
        """For each way in which an episode can end before its time: whether it has."""
        return {"fell": state.fell}

    # The rest is for the built-in tasks and learners.

    legs: Legs | None = None  # what agents are told of the body
    rewards_heading = False  # whether the reward is known to favour the starting heading

    @classmethod
    def robot_for(cls, robot: Robot) -> Robot:
        """The robot, with the range that this task's actions span."""
        return robot.widened() if cls.is_smooth else robot

    @classmethod
    def default_period_s(cls) -> float:
        return FRAME_S if cls.is_smooth else defaults.PERIOD_S

    @classmethod
    def default_hz(cls, robot: Robot, engine: str) -> int:
        """Of the physics."""
        return trotting_hz(robot, engine) if cls.is_smooth else default_hz(robot)

    @property
    def easing(self) -> Easing:
        if self.is_smooth:
            return Easing(0.0, np.full(len(self.robot.joints), math.inf))
        return Easing.for_poses(self.robot, self.period_s)

    def bounded_command(self, command: np.ndarray) -> np.ndarray:
        """What it makes of a command that a user sets. Raises InputError if it takes none."""
        return command

    def limits_of(self, policy: object) -> Limits | None:
        """The largest velocities to ask of a policy, or None if its command is no velocity."""
        return None

    def score(self, rollout: Rollout, off_course_rad: float) -> float:
        """The reward for a mean step of a rollout from anywhere in an episode, had it begun so far off course."""
        return mean_reward(rollout, off_course_rad)

    def is_clean(self, rollout: Rollout) -> bool:
        """Whether a rollout has all that the task asks of a gait, but for its speed and its heading."""
        return False
