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
    def for_poses(cls, robot: Robot, period_s: float = defaults.PERIOD_S) -> Easing:
        """The robot's own, which is for the default period, stretched to this one."""
        stretch = period_s / defaults.PERIOD_S
        return cls(robot.servo_lag_s * stretch, np.array([joint.drive_rad_s for joint in robot.joints]) / stretch)


class Controller:
    """For each copy of a robot: eases each command towards its target, frame by frame, and delivers it late."""

    def __init__(self, easing: Easing, timing: Timing, copies: int = 1) -> None:
        self._timing = timing
        self._share = 1.0 - math.exp(-timing.frame_s / easing.lag_s) if easing.lag_s else 1.0
        self._most_rad = easing.speeds_rad_s * timing.frame_s
        self._delays = np.zeros(copies, np.int64)  # in steps of the physics
        self._sent_rad = np.zeros((copies, 1, len(self._most_rad)))  # in the last steps, the latest last

    def reset(self, start_rad: np.ndarray, latency_s: float = 0.0, copy: int = 0) -> None:
        self._delays[copy] = delay = round(latency_s / self._timing.step_s)
        if (missing := delay - self._sent_rad.shape[1]) > 0:
            self._sent_rad = np.pad(self._sent_rad, ((0, 0), (missing, 0), (0, 0)))
        self._sent_rad[copy] = start_rad

    def commands_rad(self, targets_rad: np.ndarray) -> np.ndarray:
        """What reaches the servos in one action, by copy, step of the physics and joint."""
        frames, steps_in_frame = self._timing.frames, self._timing.steps_in_frame
        commands_rad: np.ndarray = _delivered(
            self._sent_rad, self._delays, targets_rad, self._share, self._most_rad, frames, steps_in_frame
        )
        return commands_rad


@njit(cache=True)
def _delivered(
    sent_rad: np.ndarray,
    delays: np.ndarray,
    targets_rad: np.ndarray,
    share: float,
    most_rad: np.ndarray,
    frames: int,
    steps_in_frame: int,
) -> np.ndarray:
    """It brings `sent_rad` up to date."""
    copies, past, joints = sent_rad.shape
    steps = frames * steps_in_frame
    delivered_rad = np.empty((copies, steps, joints))
    line_rad = np.empty(past + steps)  # what one servo was sent, and is now sent
    for copy, joint in np.ndindex(copies, joints):
        for step in range(past):
            line_rad[step] = sent_rad[copy, step, joint]
        command_rad = line_rad[past - 1]
        for step in range(steps):
            if step % steps_in_frame == 0:
                change_rad = share * (targets_rad[copy, joint] - command_rad)
                command_rad += min(max(change_rad, -most_rad[joint]), most_rad[joint])
            line_rad[past + step] = command_rad
            delivered_rad[copy, step, joint] = line_rad[past + step - delays[copy]]
        for step in range(past):
            sent_rad[copy, step, joint] = line_rad[steps + step]
    return delivered_rad
