"""The only code that imports an engine. Everything else uses `simulate` and `Engine`."""

import importlib
import math
from typing import Any, Literal, Protocol, cast

import numpy as np

from quadruped import defaults
from quadruped.errors import InputError
from quadruped.physics.controller import FRAME_S
from quadruped.physics.interface import Physics
from quadruped.physics.servo import Servos, swing_rad_s
from quadruped.robot.model import Robot

EngineName = Literal["bullet", "mujoco"]
ENGINE_TITLES = {"bullet": "PyBullet", "mujoco": "MuJoCo"}
LEAST_HZ = 100
LEAST_TROTTING_HZ = 200
MOST_TROTTING_HZ = 800  # that calibration asks of Bullet
MAX_SWING_RAD = 0.5  # of a servo's position loop in a step
ITERATIONS = (40, 100)  # the least and the most
ITERATIONS_PER_ROOT = 6  # of the ratio of a rotor's inertia to its link's


class Engine(Protocol):
    """What an engine's module offers."""

    def touching_bodies(self, robot: Robot, poses_rad: np.ndarray, margin_m: float) -> set[tuple[int, int]]:
        """The pairs of bodies that come within `margin_m` of each other in any pose, if no joint joins them."""


def is_installed(engine: str) -> bool:
    return engine != "bullet" or defaults.HAS_BULLET


def engine_named(name: str) -> Engine:
    """Imports the engine, or raises InputError with how to install it."""
    if not is_installed(name):
        raise InputError(
            "This needs PyBullet, which is not installed. Give --engine mujoco, or compile PyBullet with: "
            'pip install -e ".[bullet]"'
        )
    return cast(Engine, importlib.import_module(f"{__name__}.{name}_engine"))


def simulate(
    engine: str, robot: Robot, step_s: float, iterations: int | None = None, copies: int = 1, threads: int = 1
) -> Physics:
    """Bullet simulates one copy, with so many `iterations` of its solver. MuJoCo simulates any number."""
    module: Any = engine_named(engine)
    if engine == "bullet":
        assert copies == 1
        return cast(Physics, module.BulletPhysics(robot, step_s, iterations or default_iterations(robot)))
    return cast(Physics, module.MujocoPhysics(robot, step_s, copies, threads))


def default_hz(robot: Robot, least_hz: int = LEAST_HZ) -> int:
    """A whole number of steps in each frame of the servos, and more for quick servos or very light links."""
    needed_hz = robot.rate_factor * max(LEAST_HZ, swing_rad_s(robot) / MAX_SWING_RAD)
    steps_in_frame = math.ceil(max(least_hz, needed_hz) * FRAME_S)
    return round(steps_in_frame / FRAME_S)


def trotting_hz(robot: Robot, engine: str) -> int:
    """For quick gaits. At a coarser step they gain by MuJoCo's soft contacts, and Bullet's solver bends their path."""
    if engine != "bullet":
        return default_hz(robot, LEAST_TROTTING_HZ)
    hz = default_hz(robot, LEAST_TROTTING_HZ * robot.rate_factor)
    return max(hz, min(hz * robot.bullet_rate_factor, MOST_TROTTING_HZ))


def default_iterations(robot: Robot) -> int:
    """For Bullet's solver, which converges slowly where a light link lies between a heavy rotor and the ground."""
    knees = [leg.joints[-1] for leg in robot.legs]
    links_kg_m2 = np.array([robot.bodies[knee + 1].inertia_about(robot.joints[knee].axis) for knee in knees])
    ratio = np.max(Servos.of(robot).inertia_kg_m2[knees] / links_kg_m2)
    return int(np.clip(round(ITERATIONS_PER_ROOT * math.sqrt(ratio), -1), *ITERATIONS))
