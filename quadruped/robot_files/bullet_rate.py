"""Finding a step at which Bullet gives a quickly moving robot the path that a finer step gives it.

Bullet's solver stops short of the exact forces, and what it leaves turns the robot. A gait that was learned at too
coarse a step would learn to cancel that. The robot is only shaken at random here, so nothing is learned of travel.
"""

import functools
import math
from contextlib import closing
from dataclasses import replace

import numpy as np

from quadruped.physics import MOST_TROTTING_HZ, simulate, trotting_hz
from quadruped.physics.controller import FRAME_S
from quadruped.physics.interface import Conditions
from quadruped.robot.model import Robot

SHAKES = 12
CYCLES = 2  # of a shake: few, so that chance has no time to part two paths
CYCLE_PENDULUM_TIMES = 1.5  # as a trot's
LEAST_CYCLE_S = 0.24
AMPLITUDE_RAD = 0.1
SETTLED_RAD = math.radians(0.6)  # between the turns at one step and at half of it, in the median shake


def bullet_rate_factor(robot: Robot) -> int:
    """The least at which halving the step no longer changes how the robot turns."""
    turns_rad_at = functools.cache(lambda hz: _turns_rad(robot, hz))
    hz = trotting_hz(replace(robot, bullet_rate_factor=1), "bullet")
    factor = 1
    while factor * hz < MOST_TROTTING_HZ:
        if np.median(np.abs(turns_rad_at(factor * hz) - turns_rad_at(2 * factor * hz))) < SETTLED_RAD:
            break
        factor *= 2
    return factor


def _shakes_rad(robot: Robot) -> np.ndarray:
    """The servos' commands, by shake, frame and joint. Each joint swings about the stance, with a phase of its own."""
    cycle_s = max(LEAST_CYCLE_S, CYCLE_PENDULUM_TIMES * robot.pendulum_time_s)
    cycles = np.arange(round(CYCLES * cycle_s / FRAME_S))[:, None] * FRAME_S / cycle_s
    phases = np.random.default_rng(0).uniform(size=(SHAKES, 1, len(robot.joints)))
    eased_in = np.minimum(1.0, 2 * cycles)
    return np.asarray(robot.stance_rad + AMPLITUDE_RAD * eased_in * np.sin(math.tau * (cycles + phases)))


def _turns_rad(robot: Robot, hz: int) -> np.ndarray:
    turns_rad = []
    with closing(simulate("bullet", robot, 1 / hz)) as physics:
        for commands_rad in _shakes_rad(robot):
            physics.reset(robot.stance_rad, Conditions.nominal(robot))
            physics.advance(commands_rad.repeat(round(hz * FRAME_S), axis=0)[None])
            turns_rad.append(physics.configuration().heading_rad)
    return np.array(turns_rad)
