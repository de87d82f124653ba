"""What every task offers to the environment."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from quadruped.robot.model import Robot
from quadruped.tasks.observation import IMU, Layout, joint_angles
from quadruped.tasks.step import Reward, Step


class Task(ABC):
    def __init__(self, robot: Robot, imu: bool, own_reward: Reward | None) -> None:
        """A user's `own_reward` takes the place of the task's."""
        self.robot = robot
        self.own_reward = own_reward
        self.layout = Layout([joint_angles(robot), *(IMU if imu else ())])

    def reward_terms(self, step: Step) -> Mapping[str, float]:
        """The named terms whose sum is a step's reward."""
        terms = (self.own_reward or self.default_reward)(step)
        return terms if isinstance(terms, Mapping) else {"custom": terms}

    @abstractmethod
    def default_reward(self, step: Step) -> dict[str, float]: ...
