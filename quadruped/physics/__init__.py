"""The only code that imports an engine. Everything else uses `Engine` and `Physics`."""

import importlib
from typing import Literal, Protocol, cast

import numpy as np

from quadruped.errors import import_extra
from quadruped.physics.interface import Physics
from quadruped.robot.model import Robot

EngineName = Literal["bullet", "mujoco"]
DEFAULT_HZ = 90
ITERATIONS_PER_JOINT = 40  # of the longest leg, after its first


class Engine(Protocol):
    """What an engine's module offers."""

    def simulate(self, robot: Robot, step_s: float, rough: bool, iterations: int) -> Physics:
        """Only a `rough` one can be given conditions with bumps, and it must always be."""

    def touching_bodies(self, robot: Robot, poses_rad: np.ndarray, margin_m: float) -> set[tuple[int, int]]:
        """The pairs of bodies that come within `margin_m` of each other in any pose, if no joint joins them."""


def engine_named(name: str) -> Engine:
    """Imports the engine, or raises InputError with how to install it."""
    if name == "mujoco":
        import_extra("mujoco", "mujoco")
    return cast(Engine, importlib.import_module(f"{__name__}.{name}_engine"))


def default_iterations(robot: Robot) -> int:
    """For Bullet's solver. A longer leg converges more slowly, and a learner turns what is left into false speed."""
    return ITERATIONS_PER_JOINT * (max(len(leg.joints) for leg in robot.legs) - 1)
