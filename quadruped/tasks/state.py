"""What one action did, and where it left the robot. Observations, rewards and endings are all functions of it."""

import copy
import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from quadruped.physics.footing import HEIGHT, MOVE, SLIP, Footing
from quadruped.physics.interface import Physics
from quadruped.physics.servo import Effort, effort_in
from quadruped.physics.track import Track
from quadruped.robot.model import GRAVITY_M_S2

CLEARANCE = 0.05  # leg lengths


class Command(NamedTuple):
    """A velocity in the body's own axes."""

    forward_m_s: float
    sideways_m_s: float  # to its left
    turn_rad_s: float  # likewise


class Inputs(NamedTuple):
    """What went into one action, with a row for each copy."""

    action: np.ndarray
    commands_rad: np.ndarray  # that reached the servos, at each step of the physics
    heading_rad: np.ndarray  # the net turn before it


class State:
    """Each array has a row for each copy of the robot. docs/tasks.md lists them. The seldom used are lazy."""

    def __init__(
        self, physics: Physics, footing: Footing, track: Track, inputs: Inputs, command: np.ndarray, period_s: float
    ) -> None:
        self.track = track
        self.inputs = inputs
        self.command = command
        self.period = period_s
        self.leg_length = footing.leg_length_m
        self.servos = physics.servos
        self._ground = physics.ground
        self.action = inputs.action
        self.position = track.positions_m[:, -1]
        self.angles = track.angles_rad[:, -1]
        self.footfalls, self.fell = footing.measure(track, physics.ground)
        if physics.has_any_diverged:
            self.fell |= physics.has_diverged
        self._gravity_m_s2 = physics.gravity_m_s2
        moves = _moves(track.trunk_poses, inputs.heading_rad)
        self.forward, self.sideways, self.progress, self.turn, self.heading = moves
        self.tilt = self.footfalls.tilts_rad[:, -1]
        footwork = _footwork(self.footfalls.lengths_m, self.footfalls.others_down, self.leg_length)
        self.off_feet, self.slip, self.drag = footwork

    def with_command(self, command: np.ndarray) -> State:
        changed = copy.copy(self)
        changed.command = command
        return changed

    @property
    def speeds(self) -> np.ndarray:
        return self.track.speeds_rad_s[:, -1]

    @property
    def gyro(self) -> np.ndarray:
        return self.track.trunk_velocities[:, -1, 3:]

    @cached_property
    def gravity(self) -> np.ndarray:
        """Its direction, in the trunk's axes."""
        return np.asarray(_in_trunks(self.track.quaternions[:, -1], self._gravity_m_s2) / GRAVITY_M_S2)

    @cached_property
    def lifts(self) -> np.ndarray:
        return np.asarray(self.footfalls.heights_m.max(axis=1))

    @cached_property
    def velocity(self) -> np.ndarray:
        """Of the trunk, in its own axes."""
        return np.asarray(_in_trunks(self.track.quaternions[:, -1], self.track.trunk_velocities[:, -1, :3]))

    @cached_property
    def height(self) -> np.ndarray:
        """Of the trunk's centre of mass, above the ground beneath it."""
        return np.asarray(self.position[:, 2] - self.ground_height(self.position[:, None])[:, 0])

    def ground_height(self, points_m: np.ndarray) -> np.ndarray:
        """Under some points for each copy, by their x and y in the world."""
        return self._ground.heights_m(np.ascontiguousarray(points_m, float))

    @cached_property
    def contacts(self) -> np.ndarray:
        return np.asarray(self.footfalls.feet_down.mean(axis=1))

    @cached_property
    def effort(self) -> Effort:
        return effort_in(self.servos, self.inputs.commands_rad, self.track)

    @property
    def torques(self) -> np.ndarray:
        return self.effort.torques_nm

    @property
    def heats(self) -> np.ndarray:
        """Each servo's mean of (torque / stall)^2, which its warming follows."""
        return self.effort.heats

    @property
    def work(self) -> np.ndarray:
        return self.effort.work_j


class Step:
    """One copy's part of a State, with plain numbers. It is what a reward function and an agent are given."""

    __slots__ = ("_copy", "state")

    def __init__(self, state: State, copy: int = 0) -> None:
        self.state = state
        self._copy = copy

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "state":  # as pickle asks, before there is a state
            raise AttributeError(name)
        value = getattr(self.state, name)
        if isinstance(value, float):
            return value
        return value.item(self._copy) if value.ndim == 1 else value[self._copy].copy()

    @property
    def command(self) -> tuple[float, ...]:
        numbers = self.state.command[self._copy].tolist()
        return Command(*numbers) if len(numbers) == len(Command._fields) else tuple(numbers)

    # The same, with units in their names, as an agent's `transition.motion` has them.
    forward_legs = property(lambda self: self.state.forward.item(self._copy) / self.state.leg_length)
    progress_legs = property(lambda self: self.state.progress.item(self._copy) / self.state.leg_length)
    sideways_legs = property(lambda self: self.state.sideways.item(self._copy) / self.state.leg_length)
    slip_legs = property(lambda self: self.state.slip.item(self._copy) / self.state.leg_length)
    lifts_legs = property(lambda self: self.state.lifts[self._copy] / self.state.leg_length)
    turn_rad = property(lambda self: self.state.turn.item(self._copy))
    heading_rad = property(lambda self: self.state.heading.item(self._copy))
    tilt_rad = property(lambda self: self.state.tilt.item(self._copy))


Reward = Callable[[Step], float | Mapping[str, float]]  # a number, or named terms that are added


@njit(cache=True)
def _yaw_rad(pose: np.ndarray) -> float:
    w, x, y, z = pose[3], pose[4], pose[5], pose[6]
    return math.atan2(2.0 * (x * y + z * w), 1.0 - 2.0 * (y * y + z * z))


@njit(cache=True)
def _in_trunks(quaternions: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Each copy's vector, from the world's axes to its trunk's."""
    turned = np.empty(vectors.shape)
    for row in range(len(vectors)):
        w, x, y, z = quaternions[row]
        a, b, c = vectors[row]
        turned[row, 0] = (1 - 2 * (y * y + z * z)) * a + 2 * (x * y + z * w) * b + 2 * (x * z - y * w) * c
        turned[row, 1] = 2 * (x * y - z * w) * a + (1 - 2 * (x * x + z * z)) * b + 2 * (y * z + x * w) * c
        turned[row, 2] = 2 * (x * z + y * w) * a + 2 * (y * z - x * w) * b + (1 - 2 * (x * x + y * y)) * c
    return turned


@njit(cache=True)
def _moves(poses: np.ndarray, headings_rad: np.ndarray) -> np.ndarray:
    """Rows of forward, sideways, progress, turn and heading."""
    moves = np.empty((5, len(poses)))
    for row in range(len(poses)):
        before, after = poses[row, 0], poses[row, -1]
        turn_rad = _yaw_rad(after) - _yaw_rad(before)
        turn_rad -= math.tau * round(turn_rad / math.tau)
        x, y = after[0] - before[0], after[1] - before[1]
        # The heading halfway through the step, so that a wagging body is not short-changed.
        cos, sin = math.cos(headings_rad[row] + turn_rad / 2), math.sin(headings_rad[row] + turn_rad / 2)
        moves[:, row] = cos * x + sin * y, cos * y - sin * x, x, turn_rad, headings_rad[row] + turn_rad
    return moves


@njit(cache=True)
def _footwork(lengths_m: np.ndarray, others_down: np.ndarray, leg_length_m: float) -> np.ndarray:
    """Rows of the share of the time off the feet, and of the average foot's slip and drag."""
    copies, steps, feet, _ = lengths_m.shape
    footwork = np.empty((3, copies))
    for row in range(copies):
        off_feet = slip_m = drag_m = 0.0
        for step in range(steps):
            off_feet += others_down[row, step].any()
            for foot in range(feet):
                nearness = 1.0 - lengths_m[row, step, foot, HEIGHT] / (CLEARANCE * leg_length_m)
                slip_m += lengths_m[row, step, foot, SLIP]
                drag_m += min(max(nearness, 0.0), 1.0) * lengths_m[row, step, foot, MOVE]
        footwork[:, row] = off_feet / steps, slip_m / feet, drag_m / feet
    return footwork
