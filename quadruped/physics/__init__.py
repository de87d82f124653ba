"""The only code that imports an engine. Everything else uses `Physics`."""

from typing import Literal

from quadruped.errors import import_extra
from quadruped.physics.interface import Physics, Terrain
from quadruped.robot.model import Robot

Engine = Literal["bullet", "mujoco"]
DEFAULT_HZ = 90


def make_physics(engine: Engine, robot: Robot, step_s: float, terrain: Terrain | None = None) -> Physics:
    if engine == "mujoco":
        import_extra("mujoco", "mujoco")
        from quadruped.physics.mujoco_engine import MujocoPhysics

        return MujocoPhysics(robot, step_s, terrain)
    from quadruped.physics.bullet_engine import BulletPhysics

    return BulletPhysics(robot, step_s, terrain)
