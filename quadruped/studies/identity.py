"""Naming runs, so that a restarted study takes no finished run for another."""

import hashlib
import json

import numpy as np

from quadruped.robot.model import Robot
from quadruped.runs.config import RunConfig
from quadruped.runs.folder import file_name


def _fingerprint(robot: Robot) -> list[str]:
    """What the physics uses, to six digits, since another machine may round differently."""
    numbers = [robot.leg_length_m, robot.friction, robot.servo_lag_s, *robot.stance_rad]
    numbers += [*robot.low_rad, *robot.high_rad]
    for joint in robot.joints:
        numbers += [*joint.origin.flat, *joint.axis, *joint.limits_rad]
        numbers += [joint.torque_nm, joint.speed_rad_s, joint.drive_rad_s, joint.spin_up_s, joint.damping_nm_s]
    for body in robot.bodies:
        numbers += [body.mass_kg, *body.centre_m, *body.inertia.flat]
        for shape in body.collisions:
            numbers += [*shape.pose.flat, *shape.size_m, np.abs(shape.vertices).sum()]
    return [f"{round(number, 12):z.6g}" for number in numbers]


def cell_name(resolved: RunConfig, robot: Robot) -> str:
    """What the runs of all seeds are called. It changes with any setting or default, and when the robot is edited."""
    settings = resolved.model_dump(mode="json", exclude={"seed": True, "robot": {"file"}})
    identity = json.dumps([settings, robot.name, _fingerprint(robot)], sort_keys=True)
    digest = hashlib.sha256(identity.encode()).hexdigest()[:8]
    return f"{file_name(robot.name)}-{file_name(resolved.agent_name)}-{digest}"
