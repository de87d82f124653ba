"""Naming runs, so that a restarted study takes no finished run for another."""

import hashlib
import json
from importlib import metadata

import numpy as np

from quadruped.robot.model import Robot
from quadruped.runs.config import RunConfig
from quadruped.runs.folder import file_name
from quadruped.studies.own_code import code_digest


def _fingerprint(robot: Robot) -> list[str]:
    """What the physics uses, to six digits, since another machine may round differently."""
    numbers = [robot.leg_length_m, robot.friction, robot.servo_lag_s, *robot.stance_rad]
    numbers += [*robot.low_rad, *robot.high_rad, *robot.wide_low_rad, *robot.wide_high_rad]
    for joint in robot.joints:
        numbers += [*joint.origin.flat, *joint.axis, *joint.limits_rad]
        numbers += [joint.torque_nm, joint.speed_rad_s, joint.drive_rad_s, joint.spin_up_s, joint.damping_nm_s]
    for body in robot.bodies:
        numbers += [body.mass_kg, *body.centre_m, *body.inertia.flat]
        for shape in body.collisions:
            numbers += [*shape.pose.flat, *shape.size_m, np.abs(shape.vertices).sum()]
    return [f"{round(number, 12):z.6g}" for number in numbers]


def _digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:8]


def code_versions(config: RunConfig) -> dict[str, str]:
    """A digest for each piece of the user's code that the config names."""
    return {name: code_digest(name) for name in config.code_names().values()}


def robot_version(config: RunConfig, robot: Robot) -> dict[str, str]:
    """A digest of the robot, under its file and settings."""
    return {json.dumps(config.robot, sort_keys=True): _digest([robot.name, _fingerprint(robot)])}


def cell_name(resolved: RunConfig, robot: Robot, versions: dict[str, str]) -> str:
    """What the runs of all seeds are called. It changes with any setting, with the `versions`, and with the release."""
    settings = resolved.model_dump(mode="json", exclude={"seed": True, "robot": {"file"}})
    digest = _digest([settings, sorted(versions.values()), metadata.version("quadruped-testbed")])
    return f"{file_name(robot.name)}-{file_name(resolved.agent_name)}-{digest}"
