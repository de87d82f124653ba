"""All of a feedback policy but its network. It serves one robot, or every copy in training."""

import math
from collections.abc import Mapping

import numpy as np

from quadruped.mirror import Mirror

from ..saved import Saved
from .gait import BaseGait

NOT_OBSERVED = -1
MEMORY_S = 0.2  # of the running mean of each reading
SMOOTHING_S = 0.03  # of the correction
EMPHASES = (0.5, 1.5)
NEGLIGIBLE = 1e-4  # so that rounding decides nothing, in single precision too
MOST_OUTPUT = 3.0
FADE_SHARE = 0.5  # of the gait's ramp, to go between standing and stepping
HEADING_GAIN_HZ = 1.5  # rad/s of turn for each radian off the heading
STEERING_LAG_S = 0.2  # of the filter that takes the body's wag out of it
MOST_STEERING = 0.3  # of the limit on turning
# The network's last inputs: the three aims, the amplitude, the clock, and each aim times the clock.
OWN_MIRROR = Mirror.of_signs(1, -1, -1, 1, -1, -1, -1, -1, 1, 1, 1, 1)


class Controller(Saved):
    KIND = "controller"
    STORED = ("gait", "scales", "sensed", "heading_index", "turn_rate_index", "observation_size")

    def __init__(self, gait: BaseGait, scales: np.ndarray, parts: Mapping[str, slice]) -> None:
        """`scales` has each joint's action for an output of 1. The command is the last of the `parts`."""
        self.gait = gait
        self.scales = scales
        self.observation_size = parts["command"].stop
        self.heading_index = parts["heading"].start if "heading" in parts else NOT_OBSERVED
        self.turn_rate_index = parts["gyro"].stop - 1 if "gyro" in parts else NOT_OBSERVED
        # The network is not told the heading, since it must walk the same way in every direction.
        self.sensed = np.setdiff1d(np.arange(parts["command"].start), self.heading_index)

    @property
    def inputs(self) -> int:
        return 2 * len(self.sensed) + len(self.scales) + len(OWN_MIRROR.sign)

    @property
    def emphases(self) -> np.ndarray:
        """Of each input, once it is normalised. So the network learns to step by its clock, and then to react."""
        return np.repeat(EMPHASES, [self.inputs - len(OWN_MIRROR.sign), len(OWN_MIRROR.sign)])

    def mirror(self, of_observations: Mirror, of_actions: Mirror) -> Mirror:
        """Of the network's inputs. The mirror image of a trot is the same trot, half a cycle later."""
        order = np.searchsorted(self.sensed, of_observations.order[self.sensed])
        of_readings = Mirror(order, of_observations.sign[self.sensed])
        return Mirror.joined(of_readings, of_readings, of_actions, OWN_MIRROR)

    @property
    def holds_heading(self) -> bool:
        return bool(self.gait.limits.turn_rad_s) and max(self.heading_index, self.turn_rate_index) != NOT_OBSERVED


class Runner:
    """A controller at work on some copies of the robot. Each of its arrays has a row for each, and is 0 at a reset."""

    def __init__(self, controller: Controller, copies: int) -> None:
        self._controller = controller
        self._clock = controller.gait.clock
        self._limits = controller.gait.limits
        self.shares = np.zeros((copies, 3))  # of the limits: the command, as far as it has been taken up
        self.aims = np.zeros((copies, 3))  # the same, with the steering that holds the heading
        self.amplitudes = np.zeros(copies)  # from 0 in the stance to 1 in the gait
        self.ticks = np.zeros(copies, np.int64)  # of the cycle
        self.headings_rad = np.zeros(copies)  # as they were last read
        self.heading_errors_rad = np.zeros(copies)
        self.steering = np.zeros(copies)  # as a share of the limit on turning
        self.memories = np.zeros((copies, len(controller.sensed)))
        self.corrections = np.zeros((copies, len(controller.scales)))

    def reset(self, copies: np.ndarray | slice) -> None:
        """The rest follows at the next reading, as it does whenever a copy stands."""
        self.shares[copies] = self.amplitudes[copies] = 0.0

    def inputs(self, observations: np.ndarray, copies: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Take in what these copies observe, and return the network's inputs."""
        controller, gait = self._controller, self._controller.gait
        is_walking = self.amplitudes[copies] > NEGLIGIBLE
        readings = observations[:, controller.sensed]
        memories = np.where(is_walking[:, None], self.memories[copies], readings)
        self.memories[copies] = memories + (readings - memories) * (gait.period_s / MEMORY_S)
        self.corrections[copies] *= is_walking[:, None]
        self.ticks[copies] = ticks = (self.ticks[copies] + 1) % len(self._clock) * is_walking
        self._follow(observations[:, -3:], copies)
        self.aims[copies] = self.shares[copies]
        if controller.holds_heading:
            self.aims[copies, 2] += self._steering(observations, copies, is_walking)
        aims, clocks = self.aims[copies], self._clock[ticks]
        strides = (aims[:, :, None] * clocks[:, None]).reshape(len(aims), -1)  # which it would be slow to work out
        own = (aims, self.amplitudes[copies, None], clocks, strides)
        return np.hstack([readings, self.memories[copies], self.corrections[copies], *own])

    def actions(self, outputs: np.ndarray) -> np.ndarray:
        """Of every copy, for the network's outputs."""
        controller, gait = self._controller, self._controller.gait
        self.corrections += (outputs.clip(-MOST_OUTPUT, MOST_OUTPUT) - self.corrections) * smoothing_share(gait)
        offsets = gait.offsets(self.ticks, self.aims) + controller.scales * self.corrections
        return np.asarray(np.clip(gait.stance + self.amplitudes[:, None] * offsets, -1.0, 1.0), np.float32)

    def _follow(self, commands: np.ndarray, copies: np.ndarray | slice) -> None:
        """A command that is past the limits is scaled down, and keeps its direction."""
        gait = self._controller.gait
        limits = self._limits.towards(commands)
        wanted = np.divide(commands, limits, out=np.zeros(commands.shape), where=limits > 0)
        wanted /= np.maximum(np.abs(wanted).max(axis=1, keepdims=True), 1.0)
        most = gait.period_s / gait.ramp_s
        self.shares[copies] = shares = wanted.clip(self.shares[copies] - most, self.shares[copies] + most)
        is_moving = wanted.any(axis=1) | (np.abs(shares).max(axis=1) > NEGLIGIBLE)
        self.amplitudes[copies] = np.clip(self.amplitudes[copies] + np.where(is_moving, most, -most) / FADE_SHARE, 0, 1)

    def _steering(self, observations: np.ndarray, copies: np.ndarray | slice, is_walking: np.ndarray) -> np.ndarray:
        """The share of the limit on turning that makes up for the turn that was asked for and not made."""
        controller, limit_rad_s = self._controller, self._limits.turn_rad_s
        period_s = controller.gait.period_s
        if controller.heading_index == NOT_OBSERVED:
            turns_rad = observations[:, controller.turn_rate_index] * period_s
        else:
            headings_rad = math.pi * observations[:, controller.heading_index]
            turns_rad = (headings_rad - self.headings_rad[copies] + math.pi) % math.tau - math.pi
            self.headings_rad[copies] = headings_rad
        errors_rad = self.heading_errors_rad[copies] + self.shares[copies, 2] * limit_rad_s * period_s - turns_rad
        most_rad = MOST_STEERING * limit_rad_s / HEADING_GAIN_HZ
        self.heading_errors_rad[copies] = errors_rad = errors_rad.clip(-most_rad, most_rad) * is_walking
        change = (errors_rad * (HEADING_GAIN_HZ / limit_rad_s) - self.steering[copies]) * (period_s / STEERING_LAG_S)
        self.steering[copies] = (self.steering[copies] + change) * is_walking
        return np.asarray(self.steering[copies])


def smoothing_share(gait: BaseGait) -> float:
    return 1.0 - math.exp(-gait.period_s / SMOOTHING_S)
