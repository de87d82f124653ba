"""The parts that an observation can have. Each is a function of the state."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from quadruped.mirror import Mirror
from quadruped.robot.model import Robot
from quadruped.tasks.state import State

IMU = ("roll", "pitch", "heading")
NAMES = ("angles", "speeds", *IMU, "gyro", "gravity", "last_action", "contacts", "velocity", "heights")
TILT_SPAN_RAD = math.pi / 3
RATE_NOISE_S = 0.1  # a rate is as unsure as a change of one reading's error in this time
# What the sensors read at most.
SPEED_BOUND = 3.0  # times a servo's speed with no load
GYRO_BOUND_RAD_S = 35.0
VELOCITY_BOUND = 5.0  # times sqrt(g x leg length)
HEIGHT_BOUND = 4.0  # leg lengths
# In leg lengths from the trunk: rows from behind it to ahead, each from its right to its left.
HEIGHTS_AHEAD = np.linspace(-1.0, 2.0, 7)
HEIGHTS_LEFT = np.linspace(-1.0, 1.0, 5)

Numbers = float | Sequence[float] | np.ndarray


class Part(NamedTuple):
    """What is observed is (reading - middle) / reach, within the bound."""

    read: Callable[[State], np.ndarray] | None  # gives a row for each copy; a task gives its own parts itself
    size: int
    mirror: Mirror | None  # what swapping left and right does to it
    bound: Numbers = 1.0
    noise: float = 0.0  # the deviation of a reading, for each radian of world.noise_rad
    middle: Numbers = 0.0
    reach: Numbers = 1.0


def sensors_of(robot: Robot) -> dict[str, Part]:
    joints, legs, length_m = len(robot.joints), len(robot.legs), robot.leg_length_m
    middle_rad = robot.angles_rad(np.zeros(joints))
    top_speeds_rad_s = SPEED_BOUND * np.array([joint.speed_rad_s for joint in robot.joints])
    top_velocity_m_s = VELOCITY_BOUND * length_m / robot.pendulum_time_s
    cells = np.arange(len(HEIGHTS_AHEAD) * len(HEIGHTS_LEFT)).reshape(len(HEIGHTS_AHEAD), -1)
    grid_mirror = Mirror(cells[:, ::-1].ravel(), np.ones(cells.size))
    return {
        "angles": Part(_angles, joints, robot.mirror, noise=1.0, middle=middle_rad, reach=robot.high_rad - middle_rad),
        "speeds": Part(_speeds, joints, robot.mirror, top_speeds_rad_s, noise=1 / RATE_NOISE_S),
        "roll": Part(_roll, 1, Mirror.of_signs(-1), noise=1.0, reach=TILT_SPAN_RAD),
        "pitch": Part(_pitch, 1, Mirror.of_signs(1), noise=1.0, reach=TILT_SPAN_RAD),
        "heading": Part(_heading, 1, Mirror.of_signs(-1), noise=1.0, reach=math.pi),
        "gyro": Part(_gyro, 3, Mirror.of_signs(-1, 1, -1), GYRO_BOUND_RAD_S, noise=1 / RATE_NOISE_S),
        "gravity": Part(_gravity, 3, Mirror.of_signs(1, -1, 1), noise=1.0),
        "last_action": Part(_last_action, joints, robot.mirror),
        "contacts": Part(_contacts, legs, _mirror_of_legs(robot)),
        "velocity": Part(_velocity, 3, Mirror.of_signs(1, -1, 1), top_velocity_m_s, noise=length_m / RATE_NOISE_S),
        "heights": Part(_heights, cells.size, grid_mirror, HEIGHT_BOUND * length_m, noise=length_m),
    }


def _mirror_of_legs(robot: Robot) -> Mirror | None:
    if robot.mirror is None:
        return None
    leg_at_hip = {leg.joints[0]: number for number, leg in enumerate(robot.legs)}
    twins = [leg_at_hip[robot.mirror.order[hip]] for hip in leg_at_hip]
    return Mirror(np.array(twins), np.ones(len(twins)))


def _angles(state: State) -> np.ndarray:
    return state.angles


def _speeds(state: State) -> np.ndarray:
    return state.speeds


def _roll(state: State) -> np.ndarray:
    up = -state.gravity
    return np.asarray(np.arctan2(up[:, 1:2], up[:, 2:]))


def _pitch(state: State) -> np.ndarray:
    return np.asarray(np.arctan2(state.gravity[:, :1], np.hypot(state.gravity[:, 1:2], state.gravity[:, 2:])))


def _heading(state: State) -> np.ndarray:
    """Wrapped, as an IMU gives it."""
    return np.asarray((state.heading[:, None] + math.pi) % math.tau - math.pi)


def _gyro(state: State) -> np.ndarray:
    return state.gyro


def _gravity(state: State) -> np.ndarray:
    return state.gravity


def _last_action(state: State) -> np.ndarray:
    return state.action


def _contacts(state: State) -> np.ndarray:
    return state.footfalls.feet_down[:, -1]


def _velocity(state: State) -> np.ndarray:
    return state.velocity


def _heights(state: State) -> np.ndarray:
    """Of the ground, relative to the trunk, on a grid that turns with its heading."""
    grid_m = (HEIGHTS_AHEAD[:, None] + 1j * HEIGHTS_LEFT).ravel() * state.leg_length
    around_m = np.exp(1j * state.heading)[:, None] * grid_m
    points_m = state.position[:, None, :2] + np.stack([around_m.real, around_m.imag], axis=2)
    return np.asarray(state.ground_height(points_m) - state.position[:, 2:])
