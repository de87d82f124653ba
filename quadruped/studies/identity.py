"""Telling runs apart, so that a restarted study takes no finished run for another."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from quadruped.errors import InputError
from quadruped.robot.model import Robot
from quadruped.runs.config import RunConfig
from quadruped.runs.folder import file_name
from quadruped.runs.run import load

NAMED_ONLY_IF_GIVEN = {"first_snapshot_minutes"}  # a new setting goes here, or saved studies would start again


def _rounded(numbers: Any) -> list[str]:
    return [f"{number:.6g}" for number in numbers]


def _dynamics(robot: Robot) -> list[str]:
    numbers = [robot.mass_kg, robot.leg_length_m, robot.friction, *robot.low_rad, *robot.high_rad]
    numbers += [value for joint in robot.joints for value in (joint.torque_nm, joint.drive_rad_s, *joint.origin[:3, 3])]
    numbers += [value for body in robot.bodies for value in (body.mass_kg, *body.centre_m, body.inertia.trace())]
    return _rounded(numbers)


def _details(robot: Robot) -> list[str]:
    """What else the physics uses."""
    parts = [(robot.servo_lag_s, *robot.stance_rad)]
    parts += [(*joint.origin.flat, *joint.axis, *joint.limits_rad, joint.damping_nm_s) for joint in robot.joints]
    for body in robot.bodies:
        parts += [(*shape.pose.flat, *shape.size_m, np.abs(shape.vertices).sum()) for shape in body.collisions]
    return _rounded(np.round(np.concatenate(parts), 9) + 0.0)  # adding zero drops the sign of -0.0


def cell_name(config: RunConfig, robot: Robot, others: Mapping[str, Robot]) -> str:
    """What the runs of all seeds are called. It changes with their settings, and when the robot's file is edited.

    `others` are the study's robots so far, by cell.
    """
    unnamed: dict[str, Any] = {"seed": True, "robot": {"file"}}
    unnamed |= dict.fromkeys(NAMED_ONLY_IF_GIVEN - config.model_fields_set, True)
    identity = [config.model_dump(mode="json", exclude=unnamed), [robot.name, _dynamics(robot)]]
    while True:
        digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:8]
        name = f"{file_name(robot.name)}-{file_name(config.agent_name)}-{digest}"
        if name not in others or _details(others[name]) == _details(robot):
            return name
        identity.append(_details(robot))


def refuse_if_stale(folder: Path, agent: Mapping[str, Any], robot: Robot) -> None:
    """A finished run may have the right name, and yet another release's defaults or another body's shapes."""
    run = load(folder)
    changed = [f"agent.{key}" for key, value in run.config.agent.items() if agent.get(key, value) != value]
    if changed or _details(run.robot) != _details(robot):
        raise InputError(
            f"{folder} was made with another {' and '.join(changed) or 'version of the robot'}, "
            "and new runs would not compare with it. Choose another --out."
        )
