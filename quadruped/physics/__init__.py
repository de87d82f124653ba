"""The only code that imports an engine. Everything else uses `Physics`."""

from typing import Literal

from quadruped.errors import import_extra
from quadruped.physics.interface import Physics
from quadruped.robot.model import Robot

Engine = Literal["bullet", "mujoco"]
DEFAULT_HZ = 90
ITERATIONS_PER_JOINT = 40  # of the longest leg, after its first


def default_iterations(robot: Robot) -> int:
    """For Bullet's solver. A longer leg converges more slowly, and a learner turns what is left into false speed."""
    return ITERATIONS_PER_JOINT * (max(len(leg.joints) for leg in robot.legs) - 1)


def make_physics(
    engine: Engine, robot: Robot, step_s: float, rough: bool = False, iterations: int | None = None
) -> Physics:
    """Only a `rough` one can be given conditions with bumps, and it must always be."""
    if engine == "mujoco":
        import_extra("mujoco", "mujoco")
        from quadruped.physics.mujoco_engine import MujocoPhysics

        return MujocoPhysics(robot, step_s, rough)
    from quadruped.physics.bullet_engine import BulletPhysics

    return BulletPhysics(robot, step_s, rough, iterations or default_iterations(robot))
