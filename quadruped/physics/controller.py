"""From an action's targets to what the servos are sent, as a robot's own controller and the exports do it."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from quadruped import defaults
from quadruped.robot.model import Robot

FRAME_S = 0.02  # a servo gets a command this often


class Timing:
    """An action's period, cut into frames of about FRAME_S, and each of those into steps of the physics."""

    def __init__(self, period_s: float, physics_hz: float) -> None:
        self.frames = max(1, round(period_s / FRAME_S))
        self.frame_s = period_s / self.frames
        self.steps_in_frame = max(1, round(self.frame_s * physics_hz))
        self.step_s = self.frame_s / self.steps_in_frame


class Easing(NamedTuple):
    """In a frame, a command closes on its target with the time constant `lag_s`, but no faster than its speed."""

    lag_s: float
    speeds_rad_s: np.ndarray

    @classmethod
    def for_poses(cls, robot: Robot, period_s: float = defaults.PERIOD_S) -> "Easing":
        """The robot's own, which is for the default period, stretched to this one."""
        stretch = period_s / defaults.PERIOD_S
        return cls(robot.servo_lag_s * stretch, np.array([joint.drive_rad_s for joint in robot.joints]) / stretch)


class Controller:
    """Eases each command towards its target, frame by frame, and delivers it late by the latency."""

    def __init__(self, easing: Easing, timing: Timing, start_rad: np.ndarray, latency_s: float = 0.0) -> None:
        self._timing = timing
        self._share = 1.0 - math.exp(-timing.frame_s / easing.lag_s) if easing.lag_s else 1.0
        self._most_rad = easing.speeds_rad_s * timing.frame_s
        self._command_rad = start_rad.copy()
        self._under_way_rad = np.tile(start_rad, (round(latency_s / timing.step_s), 1))

    def commands_rad(self, targets_rad: np.ndarray) -> np.ndarray:
        """What reaches the servos in one action, with a row for each step of the physics."""
        timing = self._timing
        frames_rad = _eased(self._command_rad, targets_rad, self._share, self._most_rad, timing.frames)
        self._command_rad = frames_rad[-1]
        sent_rad = frames_rad.repeat(timing.steps_in_frame, axis=0)
        if not len(self._under_way_rad):
            return np.asarray(sent_rad)
        queue_rad = np.concatenate([self._under_way_rad, sent_rad])
        self._under_way_rad = queue_rad[len(sent_rad) :]
        return queue_rad[: len(sent_rad)]


@njit(cache=True)
def _eased(
    start_rad: np.ndarray, targets_rad: np.ndarray, share: float, most_rad: np.ndarray, frames: int
) -> np.ndarray:
    commands_rad = np.empty((frames, len(start_rad)))
    for joint in range(len(start_rad)):
        command_rad = start_rad[joint]
        for frame in range(frames):
            change_rad = share * (targets_rad[joint] - command_rad)
            command_rad += min(max(change_rad, -most_rad[joint]), most_rad[joint])
            commands_rad[frame, joint] = command_rad
    return commands_rad
