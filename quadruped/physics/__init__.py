"""The only code that imports an engine. Everything else uses `Physics`."""

from typing import Literal

from quadruped.errors import import_extra
from quadruped.physics.interface import Physics
from quadruped.robot.model import Robot

Engine = Literal["bullet", "mujoco"]
DEFAULT_HZ = 90


def make_physics(engine: Engine, robot: Robot, step_s: float, rough: bool = False) -> Physics:
    """Only a `rough` one can be given conditions with bumps, and it must always be."""
    if engine == "mujoco":
        import_extra("mujoco", "mujoco")
        from quadruped.physics.mujoco_engine import MujocoPhysics

        return MujocoPhysics(robot, step_s, rough)
    from quadruped.physics.bullet_engine import BulletPhysics

    return BulletPhysics(robot, step_s, rough)
