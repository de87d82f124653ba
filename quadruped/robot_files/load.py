"""From what a user calls a robot to the Robot."""

import os
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from quadruped import defaults
from quadruped.errors import InputError
from quadruped.paths import user_path
from quadruped.robot.model import Robot
from quadruped.robot.store import read_robot
from quadruped.robot_files.build import build_robot
from quadruped.robot_files.overrides import read_overrides

BUNDLED = defaults.BUNDLED_ROBOTS
RobotLike = str | os.PathLike[str] | Robot


def bundled_folder(name: str) -> Path:
    return Path(str(resources.files("quadruped.assets") / name))


def robot_file(robot: str | os.PathLike[str]) -> Path:
    """The file that a bundled robot's name or a path stands for."""
    if robot in BUNDLED:
        return bundled_folder(str(robot)) / f"{robot}.urdf"
    path = user_path(robot)
    if not os.path.isfile(path):  # noqa: PTH113 - unlike Path's, it is false for a name that is too long
        raise InputError(
            f"There is no robot file '{robot}'. Give a URDF, xacro or MJCF file, or one of: {', '.join(BUNDLED)}."
        )
    return path


def load_robot(
    robot: RobotLike = defaults.ROBOT, settings: Mapping[str, Any] | None = None, *, finds_bullets_rate: bool = True
) -> Robot:
    """A bundled robot by name, or the robot in a URDF, xacro or MJCF file, with any `robot.*` settings.

    Finding the step that it needs in Bullet takes seconds, and a robot that is only looked at can do without.
    """
    if isinstance(robot, Robot):
        if settings:
            raise InputError("robot.* settings apply to a robot file. This robot is already resolved.")
        return robot
    if robot in BUNDLED and not settings:
        # Its gait holds the result of building it, which saves calibrating it again.
        return read_robot(bundled_folder(str(robot)) / "gait" / "robot")
    path = robot_file(robot)
    return build_robot(path, read_overrides(path, settings or {}), defaults.ENGINE, finds_bullets_rate)
