"""What an engine must do, and the servo that every engine models.

A servo asks for the speed that would close its error with the time constant `servo_lag_s`, up to
its top speed, and gets that speed if its torque allows. An overloaded servo gives way.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from quadruped.robot.model import GRAVITY_M_S2, Robot


@dataclass(frozen=True, eq=False)
class Terrain:
    """Bumps on a square grid, centred on the origin, which rise through the flat ground."""

    heights_m: np.ndarray  # indexed [y, x]; the lowest is 0
    cell_m: float


@dataclass(frozen=True)
class Conditions:
    """The physical facts of one episode. The ground is always z = 0: a slope tilts gravity."""

    friction: float
    torques_nm: tuple[float, ...]
    mass_factor: float = 1.0
    payload_kg: float = 0.0  # at the trunk's centre of mass
    gravity_m_s2: tuple[float, float, float] = (0.0, 0.0, -GRAVITY_M_S2)
    terrain_shift_m: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @classmethod
    def nominal(cls, robot: Robot) -> "Conditions":
        return cls(robot.friction, tuple(joint.torque_nm for joint in robot.joints))


class State(NamedTuple):
    position_m: Sequence[float]  # of the trunk's centre of mass
    quaternion: Sequence[float]  # x, y, z, w
    angles_rad: Sequence[float]

    @property
    def upright(self) -> float:
        """The cosine of the trunk's tilt."""
        x, y, _, _ = self.quaternion
        return 1.0 - 2.0 * (x * x + y * y)

    @property
    def heading_rad(self) -> float:
        x, y, z, w = self.quaternion
        return math.atan2(2.0 * (x * y + z * w), 1.0 - 2.0 * (y * y + z * z))

    @property
    def pose(self) -> np.ndarray:
        """The trunk's 4 x 4 pose."""
        x, y, z, w = self.quaternion
        cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
        pose = np.eye(4)
        pose[:3, :3] += 2.0 * (w * cross + cross @ cross)
        pose[:3, 3] = self.position_m
        return pose


class Contact(NamedTuple):
    """A place where the ground carries a body."""

    body: int
    point_m: Sequence[float]


class Physics(ABC):
    def __init__(self, robot: Robot, step_s: float) -> None:
        self.robot, self.step_s = robot, step_s
        # The share of its error that a servo closes in one step, so that it is as stiff at any rate.
        self.servo_gain = 1.0 - math.exp(-step_s / robot.servo_lag_s)

    @abstractmethod
    def reset(self, height_m: float, angles_rad: np.ndarray, conditions: Conditions) -> None:
        """Put the robot level and at rest above the origin. Nothing of earlier motion remains."""

    @abstractmethod
    def set_targets(self, angles_rad: np.ndarray) -> None: ...

    @abstractmethod
    def advance(self, steps: int) -> None: ...

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def contacts(self) -> list[Contact]: ...

    @abstractmethod
    def trunk_touches(self) -> bool: ...

    @abstractmethod
    def torques_nm(self) -> np.ndarray:
        """What each servo applied in the last step."""

    @abstractmethod
    def push(self, velocity_m_s: np.ndarray) -> None:
        """Add to the whole robot's velocity."""

    @abstractmethod
    def turn(self, angle_rad: float) -> None:
        """Turn the whole robot about the vertical through its trunk."""

    @abstractmethod
    def close(self) -> None: ...
