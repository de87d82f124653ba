"""What an engine must do."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from quadruped.physics.bumps import Bumps
from quadruped.physics.servo import Effort, Servos, effort_in, motor_torque_nm
from quadruped.robot.model import GRAVITY_M_S2, Robot

ORIGIN = (0.0, 0.0, 0.0)
LEVEL = (0.0, 0.0, 0.0, 1.0)
SCENE_INTERVAL_S = 0.2  # how often an engine brings its scene up to the robot
MOST_SOUND_RAD_S = 1e4  # a joint that turns faster shows that the simulation has blown up


@dataclass(frozen=True)
class Conditions:
    """The physical facts of one episode. The ground is always z = 0: a slope tilts gravity."""

    friction: float
    strengths: tuple[float, ...]  # times each servo's torque
    spin_up_factor: float = 1.0
    mass_factor: float = 1.0
    payload_kg: float = 0.0  # at the trunk's centre of mass
    gravity_m_s2: tuple[float, float, float] = (0.0, 0.0, -GRAVITY_M_S2)
    bumps: Bumps | None = None

    @classmethod
    def nominal(cls, robot: Robot) -> "Conditions":
        return cls(robot.friction, (1.0,) * len(robot.joints))


def turned(vector: Sequence[float], yaw_rad: float) -> tuple[float, float, float]:
    """A vector, turned about the vertical."""
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
    x, y, z = vector
    return cos * x - sin * y, sin * x + cos * y, z


def turned_quaternion(quaternion: Sequence[float], yaw_rad: float) -> tuple[float, float, float, float]:
    """An orientation, turned about the vertical."""
    cos, sin = math.cos(yaw_rad / 2), math.sin(yaw_rad / 2)
    x, y, z, w = quaternion
    return cos * x - sin * y, sin * x + cos * y, cos * z + sin * w, cos * w - sin * z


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
    def tilt_rad(self) -> float:
        return math.acos(max(-1.0, min(1.0, self.upright)))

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


# A track has a row for each step of the physics: position, quaternion, the joints' angles, and their speeds.
POSITION = slice(0, 3)
QUATERNION = slice(3, 7)
FIRST_ANGLE = 7


def state_in(row: np.ndarray) -> State:
    """The state in a row of a track."""
    numbers = row.tolist()
    joints = (len(numbers) - FIRST_ANGLE) // 2
    return State(numbers[POSITION], numbers[QUATERNION], numbers[FIRST_ANGLE : FIRST_ANGLE + joints])


class Contact(NamedTuple):
    """A place where the ground carries a body."""

    body: int
    point_m: Sequence[float]


class Physics(ABC):
    servos: Servos  # in this episode's conditions
    row: np.ndarray  # the present, as a row of a track
    has_diverged = False  # whether it has become unstable. It then stays at its last sound row until a reset.

    def __init__(self, robot: Robot, step_s: float) -> None:
        self.robot = robot
        self.step_s = step_s
        self._conditions: Conditions | None = None
        self._scene_steps = max(1, round(SCENE_INTERVAL_S / step_s))
        self._steps = 0

    def reset(self, height_m: float, angles_rad: np.ndarray, conditions: Conditions) -> None:
        """Put the robot level and at rest above the origin. Nothing of earlier motion remains."""
        if conditions != self._conditions:
            self.servos = Servos.of(self.robot, np.array(conditions.strengths), conditions.spin_up_factor)
            self._apply(conditions)
        self._conditions = conditions
        self._steps = 0
        self.has_diverged = False
        self._place(height_m, angles_rad)
        self.row = np.concatenate([(0.0, 0.0, height_m), LEVEL, angles_rad, np.zeros_like(angles_rad)])

    def advance(self, commands_rad: np.ndarray) -> np.ndarray:
        """Take a step for each row of the servos' commands. The track starts with the row before the first."""
        assert self._conditions is not None, "reset comes first"
        track = np.empty((1 + len(commands_rad), len(self.row)))
        track[0] = self.row
        start = 0
        while start < len(commands_rad) and not self.has_diverged:
            since_scene = self._steps % self._scene_steps
            if since_scene == 0:
                self._follow(state_in(track[start]), self._conditions)
            end = min(len(commands_rad), start + self._scene_steps - since_scene)
            self._step(commands_rad[start:end], track[start + 1 : end + 1])
            self._steps += end - start
            self.has_diverged = not self._is_sound(track[end])
            start = start if self.has_diverged else end
        if self.has_diverged:
            track[start + 1 :] = track[start]
        self.row = track[-1]
        return track

    def _is_sound(self, row: np.ndarray) -> bool:
        return bool(np.abs(row[FIRST_ANGLE:]).max() < MOST_SOUND_RAD_S)  # which NaN is not

    def state(self) -> State:
        return state_in(self.row)

    def torques_nm(self, commands_rad: np.ndarray) -> np.ndarray:
        """What the motors would give now, for these commands."""
        angles_rad, speeds_rad_s = np.split(self.row[FIRST_ANGLE:], 2)
        stall_nm, damping_nm_s, _ = self.servos
        return np.asarray(motor_torque_nm(stall_nm, damping_nm_s, commands_rad - angles_rad, speeds_rad_s))

    def effort(self, commands_rad: np.ndarray, track: np.ndarray) -> Effort:
        """What the servos did while they followed the commands along the track."""
        stall_nm, damping_nm_s, _ = self.servos
        return Effort(*effort_in(stall_nm, damping_nm_s, commands_rad, track[:, FIRST_ANGLE:]))

    @abstractmethod
    def push(self, velocity_m_s: Sequence[float]) -> None:
        """Add to the whole robot's velocity."""

    @abstractmethod
    def turn(self, yaw_rad: float) -> None:
        """Turn the whole robot and its velocity about the vertical through its trunk. The next step shows it."""

    @abstractmethod
    def contacts(self) -> list[Contact]: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _apply(self, conditions: Conditions) -> None:
        """Set masses, friction and `self.servos`."""

    @abstractmethod
    def _place(self, height_m: float, angles_rad: np.ndarray) -> None: ...

    @abstractmethod
    def _follow(self, state: State, conditions: Conditions) -> None:
        """Bring the scene up to the robot: the bumps around it, and whatever else the engine needs."""

    @abstractmethod
    def _step(self, commands_rad: np.ndarray, track: np.ndarray) -> None:
        """Take a step for each command, and fill in its row of the track."""
