"""What every task offers to the environment."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from quadruped.agents.protocol import mean_reward
from quadruped.agents.stretch import Stretch
from quadruped.physics.controller import Easing
from quadruped.robot.model import Robot
from quadruped.tasks.observation import IMU, Layout, joint_angles
from quadruped.tasks.step import Reward, Step


class Task(ABC):
    def __init__(self, robot: Robot, imu: bool, period_s: float, own_reward: Reward | None) -> None:
        """A user's `own_reward` takes the place of the task's."""
        self.robot = robot
        self.period_s = period_s
        self.own_reward = own_reward
        self.easing = Easing.for_poses(robot, period_s)
        self.layout = Layout([joint_angles(robot), *(IMU if imu else ())])

    @abstractmethod
    def reset(self) -> None:
        """Begin an episode."""

    def reward_terms(self, step: Step) -> Mapping[str, float]:
        """The named terms whose sum is a step's reward."""
        terms = (self.own_reward or self.default_reward)(step)
        return terms if isinstance(terms, Mapping) else {"custom": terms}

    @property
    def rewards_heading(self) -> bool:
        """Whether the reward is known to favour the starting heading."""
        return False

    def score(self, stretch: Stretch, off_course_rad: float) -> float:
        """The reward for a mean step of a stretch from anywhere in an episode, had it begun so far off course."""
        return mean_reward(stretch, off_course_rad)

    @abstractmethod
    def default_reward(self, step: Step) -> dict[str, float]: ...
