"""What every task offers to the environment."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np

from quadruped import defaults
from quadruped.agents.legs import Legs
from quadruped.agents.limits import Limits
from quadruped.agents.protocol import mean_reward
from quadruped.agents.stretch import Stretch
from quadruped.errors import InputError
from quadruped.physics import default_hz
from quadruped.physics.controller import Easing
from quadruped.robot.model import Robot
from quadruped.tasks.observation import IMU, Layout, Part, joint_angles
from quadruped.tasks.own_reward import own_terms
from quadruped.tasks.step import Command, Reward, Step

FALL_COST = 1.0  # leg lengths


class Task(ABC):
    default_period_s = defaults.PERIOD_S
    command = Command(0.0, 0.0, 0.0)
    readings: Mapping[str, np.ndarray] = {}  # for its own parts of the observation
    legs: Legs | None = None  # what agents are told of the body

    def __init__(
        self, robot: Robot, imu: bool, period_s: float, own_reward: Reward | None, own_parts: Sequence[Part] = ()
    ) -> None:
        """A user's `own_reward` takes the place of the task's."""
        self.robot = self.robot_for(robot)
        self.period_s = period_s
        self.own_reward = own_reward
        self.easing = Easing.for_poses(robot, period_s)
        self.layout = Layout([joint_angles(self.robot), *(IMU if imu else ()), *own_parts])

    @staticmethod
    def robot_for(robot: Robot) -> Robot:
        """The robot, with the range that this task's actions span."""
        return robot

    @staticmethod
    def default_hz(robot: Robot, engine: str) -> int:
        """Of the physics."""
        return default_hz(robot)

    @abstractmethod
    def reset(self, rng: np.random.Generator) -> None:
        """Begin an episode."""

    def advance(self, rng: np.random.Generator) -> None:  # noqa: B027
        """Move on to the next step, before it is observed."""

    def set_command(self, command: Sequence[float]) -> None:
        """Ask for a velocity until the next call or reset. Raises InputError if the task takes no such command."""
        raise InputError("This gait only goes straight, and cannot be driven. Train one that can with --agent cpg.")

    def limits_of(self, policy: object) -> Limits | None:
        """The largest commands to give a policy, or None if the task takes none."""
        return None

    @abstractmethod
    def default_reward(self, step: Step) -> dict[str, float]: ...

    def reward_terms(self, step: Step) -> Mapping[str, float]:
        """The named terms whose sum is a step's reward."""
        return own_terms(self.own_reward, step) if self.own_reward else self.default_reward(step)

    @property
    def rewards_heading(self) -> bool:
        """Whether the reward is known to favour the starting heading."""
        return False

    def score(self, stretch: Stretch, off_course_rad: float) -> float:
        """The reward for a mean step of a stretch from anywhere in an episode, had it begun so far off course."""
        return mean_reward(stretch, off_course_rad)
