"""What an engine must do, and the servo that every engine models.

A servo asks for the speed that would close its error with the time constant `servo_lag_s`, up to
its top speed, and gets that speed if its torque allows. An overloaded servo gives way.

Both engines solve friction along two fixed axes, so the floor has a grain that steers a sliding foot: a
straight gait can swing round to 45 degrees and stay there. So before each action, an engine turns the whole
scene until the trunk faces along its first axis. That only changes the coordinates, and it makes a gait
behave the same on every heading.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from quadruped.physics.bumps import Bumps
from quadruped.robot.model import GRAVITY_M_S2, Robot

ORIGIN, LEVEL = (0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Conditions:
    """The physical facts of one episode. The ground is always z = 0: a slope tilts gravity."""

    friction: float
    torques_nm: tuple[float, ...]
    mass_factor: float = 1.0
    payload_kg: float = 0.0  # at the trunk's centre of mass
    gravity_m_s2: tuple[float, float, float] = (0.0, 0.0, -GRAVITY_M_S2)
    bumps: Bumps | None = None

    @classmethod
    def nominal(cls, robot: Robot) -> "Conditions":
        return cls(robot.friction, tuple(joint.torque_nm for joint in robot.joints))


def turned(vector: Sequence[float], yaw_rad: float) -> tuple[float, float, float]:
    cos, sin, (x, y, z) = math.cos(yaw_rad), math.sin(yaw_rad), vector
    return cos * x - sin * y, sin * x + cos * y, z


def turned_quaternion(quaternion: Sequence[float], yaw_rad: float) -> tuple[float, float, float, float]:
    cos, sin, (x, y, z, w) = math.cos(yaw_rad / 2), math.sin(yaw_rad / 2), quaternion
    return cos * x - sin * y, sin * x + cos * y, cos * z + sin * w, cos * w - sin * z


class State(NamedTuple):
    position_m: Sequence[float]  # of the trunk's centre of mass
    quaternion: Sequence[float]  # x, y, z, w
    angles_rad: Sequence[float]

    def turned(self, yaw_rad: float) -> "State":
        return State(turned(self.position_m, yaw_rad), turned_quaternion(self.quaternion, yaw_rad), self.angles_rad)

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
    """Public methods speak of the world's axes. Those that start with an underscore speak of the engine's."""

    def __init__(self, robot: Robot, step_s: float) -> None:
        self.robot, self.step_s = robot, step_s
        # The share of its error that a servo closes in one step, so that it is as stiff at any rate.
        self.servo_gain = 1.0 - math.exp(-step_s / robot.servo_lag_s)
        self._conditions: Conditions | None = None
        self._scene_yaw_rad = 0.0  # from the world's axes to the engine's

    def reset(self, height_m: float, angles_rad: np.ndarray, conditions: Conditions) -> None:
        """Put the robot level and at rest above the origin. Nothing of earlier motion remains."""
        if conditions != self._conditions:
            self._apply(conditions)
        self._conditions, self._scene_yaw_rad = conditions, 0.0
        self._place(height_m, angles_rad)
        self.set_targets(angles_rad)

    def set_targets(self, angles_rad: np.ndarray) -> None:
        assert self._conditions is not None, "reset comes first"
        state = self._state()
        self._turn_robot(-state.heading_rad, turned(state.position_m, -state.heading_rad))
        self._scene_yaw_rad = math.remainder(self._scene_yaw_rad - state.heading_rad, math.tau)
        self._turn_ground(self._scene_yaw_rad, turned(self._conditions.gravity_m_s2, self._scene_yaw_rad))
        if self._conditions.bumps:
            centres_m = self._conditions.bumps.centres_m(self.state().position_m).tolist()
            self._move_bumps([turned(centre_m, self._scene_yaw_rad) for centre_m in centres_m], self._scene_yaw_rad)
        self._drive(angles_rad, self._conditions)

    def state(self) -> State:
        return self._state().turned(-self._scene_yaw_rad)

    def contacts(self) -> list[Contact]:
        return [Contact(body, turned(point_m, -self._scene_yaw_rad)) for body, point_m in self._contacts()]

    def push(self, velocity_m_s: Sequence[float]) -> None:
        """Add to the whole robot's velocity."""
        self._push(turned(velocity_m_s, self._scene_yaw_rad))

    def turn(self, yaw_rad: float) -> None:
        """Turn the whole robot about the vertical through its trunk."""
        self._turn_robot(yaw_rad, self._state().position_m)

    @abstractmethod
    def advance(self, steps: int) -> None: ...

    @abstractmethod
    def trunk_touches(self) -> bool: ...

    @abstractmethod
    def torques_nm(self) -> np.ndarray:
        """What each servo applied in the last step."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _apply(self, conditions: Conditions) -> None:
        """Set masses, friction and servos."""

    @abstractmethod
    def _place(self, height_m: float, angles_rad: np.ndarray) -> None: ...

    @abstractmethod
    def _drive(self, angles_rad: np.ndarray, conditions: Conditions) -> None: ...

    @abstractmethod
    def _turn_robot(self, yaw_rad: float, position_m: Sequence[float]) -> None:
        """Turn the robot and its velocity by so much, and move its trunk to `position_m`."""

    @abstractmethod
    def _turn_ground(self, yaw_rad: float, gravity_m_s2: Sequence[float]) -> None: ...

    @abstractmethod
    def _move_bumps(self, centres_m: Sequence[Sequence[float]], yaw_rad: float) -> None: ...

    @abstractmethod
    def _push(self, velocity_m_s: Sequence[float]) -> None: ...

    @abstractmethod
    def _state(self) -> State: ...

    @abstractmethod
    def _contacts(self) -> list[Contact]: ...
