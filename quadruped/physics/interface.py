"""What an engine must do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit

from quadruped.physics.parts import reach_m
from quadruped.physics.servo import Servos, motor_torque_nm
from quadruped.physics.terrain import Ground, Terrain
from quadruped.physics.track import Configuration, Track
from quadruped.robot.geometry import bounds, transformed
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import GRAVITY_M_S2, Robot

SCENE_INTERVAL_S = 0.2  # how often an engine brings its scene up to the robot
FASTEST_FROUDE_SPEED = 0.7  # times sqrt(g x leg length), at which a robot makes for new ground unless it is pushed
MOST_SOUND_RAD_S = 1e4  # a joint that turns faster shows that the simulation has blown up
MOST_SOUND_NUMBER = 1e9  # and so does any number over this
ALL = slice(None)


@dataclass(frozen=True)
class Conditions:
    """The physical facts of one episode. The floor is always z = 0: a slope tilts gravity."""

    friction: float
    strengths: tuple[float, ...]  # times each servo's torque
    spin_up_factor: float = 1.0
    mass_factor: float = 1.0
    payload_kg: float = 0.0  # at the trunk's centre of mass
    gravity_m_s2: tuple[float, float, float] = (0.0, 0.0, -GRAVITY_M_S2)
    terrain: Terrain | None = None  # what stands on the floor

    @classmethod
    def nominal(cls, robot: Robot) -> Conditions:
        return cls(robot.friction, (1.0,) * len(robot.joints))

    def differs_from(self, other: Conditions) -> bool:
        """In anything but the terrain."""
        return replace(self, terrain=None) != replace(other, terrain=None)

    def servos(self, robot: Robot) -> Servos:
        return Servos.of(robot, np.array(self.strengths), self.spin_up_factor)


class Contact(NamedTuple):
    """A place where the ground carries a body."""

    body: int
    point_m: Sequence[float]


class Physics(ABC):
    """Copies of one robot, each in a world of its own. Its arrays have a row for each copy."""

    def __init__(self, robot: Robot, step_s: float, copies: int) -> None:
        self.robot = robot
        self.step_s = step_s
        nominal = Conditions.nominal(robot)
        self.conditions = [nominal] * copies
        self.servos = Servos(*(np.tile(numbers, (copies, 1)) for numbers in nominal.servos(robot)))
        self.gravity_m_s2 = np.tile(nominal.gravity_m_s2, (copies, 1))
        self.ground = Ground(copies)
        self.present = Track.at_rest((copies, 1), 0.0, robot.stance_rad)
        self.has_diverged = np.zeros(copies, bool)  # such a copy stays where it was last sound, until its reset
        self.has_any_diverged = False
        self._kinematics = Kinematics(robot)
        self._scene_steps = max(1, round(SCENE_INTERVAL_S / step_s))
        self._steps = 0  # by which the scene is timed

    def reset(
        self, angles_rad: np.ndarray, conditions: Conditions, copy: int = 0, height_m: float | None = None
    ) -> None:
        """Put a copy level and at rest above the origin, by default on the ground. Nothing of its past remains."""
        if height_m is None:
            height_m = self._resting_height_m(angles_rad, conditions.terrain)
        before, self.conditions[copy] = self.conditions[copy], conditions
        if conditions.terrain != before.terrain:
            self.ground = self.ground.with_terrain(copy, conditions.terrain)
        is_changed = conditions.differs_from(before)
        if is_changed:
            self.servos = self.servos.with_row(copy, conditions.servos(self.robot))
            self.gravity_m_s2 = self.gravity_m_s2.copy()  # earlier states keep the old array
            self.gravity_m_s2[copy] = conditions.gravity_m_s2
        self.present.rows[copy] = Track.at_rest((1,), height_m, angles_rad).rows
        self._place(copy, is_changed)
        self.has_diverged[copy] = False
        if len(self.conditions) == 1:  # the others' scenes are not due yet
            self._steps = 0

    def _resting_height_m(self, angles_rad: np.ndarray, terrain: Terrain | None) -> float:
        """At which no body reaches below the highest ground around it."""
        if terrain is None:
            return -float(self._kinematics.lowest_m(angles_rad).min())
        outlines_m = []
        for hull, pose in zip(self._kinematics.hulls, self._kinematics.body_poses(angles_rad)):
            if len(hull):
                low_m, high_m = bounds(np.column_stack([transformed(pose, hull[:, :3]), hull[:, 3]]))
                outlines_m.append((*(low_m + high_m)[:2] / 2, low_m[2], np.hypot(*(high_m - low_m)[:2]) / 2))
        return terrain.clearing_m(np.array(outlines_m))

    @cached_property
    def _reach_m(self) -> float:
        return reach_m(self.robot)

    def _scene_reaches_m(self, now: Track) -> np.ndarray:
        """How far around each robot its scene must go, for all that it could meet before the next one."""
        fastest_m_s = FASTEST_FROUDE_SPEED * self.robot.leg_length_m / self.robot.pendulum_time_s
        speeds_m_s = np.hypot(now.trunk_velocities[:, 0], now.trunk_velocities[:, 1])
        return np.asarray(self._reach_m + np.clip(speeds_m_s, fastest_m_s, 10 * fastest_m_s) * SCENE_INTERVAL_S)

    def advance(self, commands_rad: np.ndarray) -> Track:
        """Take the servos' commands, by copy, step and joint. The track starts with the row before the first."""
        stepped = Track(self._step_by_scenes(commands_rad) if self._has_scene else self._step(commands_rad))
        rows, self.has_any_diverged = _joined(self.present.rows, stepped.rows, stepped.speeds_rad_s, self.has_diverged)
        return Track(rows)

    def _step_by_scenes(self, commands_rad: np.ndarray) -> np.ndarray:
        pieces = [self.present.rows]
        while commands_rad.shape[1]:
            since_scene = self._steps % self._scene_steps
            if since_scene == 0:
                now = pieces[-1][:, -1]
                is_sound = np.abs(now).max(axis=1, keepdims=True) < MOST_SOUND_NUMBER
                self._follow(Track(np.where(is_sound, now, self.present.rows[:, 0])))
            pieces.append(self._step(commands_rad[:, : self._scene_steps - since_scene]))
            commands_rad = commands_rad[:, self._scene_steps - since_scene :]
            self._steps += pieces[-1].shape[1]
        return pieces[1] if len(pieces) == 2 else np.concatenate(pieces[1:], axis=1)

    def configuration(self, copy: int = 0) -> Configuration:
        return self.present[copy, 0].configuration()

    def torques_nm(self, commands_rad: np.ndarray) -> np.ndarray:
        """What the motors would give now, for these commands."""
        now = self.present[:, 0]
        stall_nm, damping_nm_s, _ = self.servos
        return np.asarray(motor_torque_nm(stall_nm, damping_nm_s, commands_rad - now.angles_rad, now.speeds_rad_s))

    def push(self, velocity_m_s: Sequence[float], copy: int = 0) -> None:
        """Add to the whole robot's velocity."""
        self._push(velocity_m_s, copy)
        if self.conditions[copy].terrain:
            self.present.trunk_velocities[copy, 0, :3] += velocity_m_s
            self._follow(self.present[:, 0], slice(copy, copy + 1))

    @abstractmethod
    def turn(self, yaw_rad: float, copy: int = 0) -> None:
        """Turn the whole robot and its velocity about the vertical through its trunk. The next step shows it."""

    @abstractmethod
    def contacts(self, copy: int = 0) -> list[Contact]: ...

    @abstractmethod
    def close(self) -> None: ...

    @property
    @abstractmethod
    def _has_scene(self) -> bool:
        """Whether there is anything to bring up to the robots."""

    @abstractmethod
    def _place(self, copy: int, has_new_conditions: bool) -> None:
        """Give the engine a copy's `present` and its `conditions`."""

    @abstractmethod
    def _follow(self, now: Track, copies: slice = ALL) -> None:
        """Bring the scene up to each of these robots: the solids around it, and whatever else the engine needs."""

    @abstractmethod
    def _push(self, velocity_m_s: Sequence[float], copy: int) -> None: ...

    @abstractmethod
    def _step(self, commands_rad: np.ndarray) -> np.ndarray:
        """Take a step for each command, and return their rows."""


@njit(cache=True)
def _joined(
    present: np.ndarray, stepped: np.ndarray, speeds_rad_s: np.ndarray, has_diverged: np.ndarray
) -> tuple[np.ndarray, bool]:
    """The present and then the stepped rows, whose last becomes the present. A copy that blew up stays put."""
    copies, steps, columns = stepped.shape
    rows = np.empty((copies, 1 + steps, columns))
    for copy in range(copies):
        for speed_rad_s in speeds_rad_s[copy, -1]:
            has_diverged[copy] |= not abs(speed_rad_s) < MOST_SOUND_RAD_S  # which NaN is not
        for step, column in np.ndindex(1 + steps, columns):
            is_held = step == 0 or has_diverged[copy]
            rows[copy, step, column] = present[copy, 0, column] if is_held else stepped[copy, step - 1, column]
        for column in range(columns):
            present[copy, 0, column] = rows[copy, steps, column]
    return rows, bool(has_diverged.any())
