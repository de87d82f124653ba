"""Another body for a gait that was learned on the first."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from quadruped import defaults
from quadruped.errors import InputError
from quadruped.robot.model import Robot
from quadruped.robot_files.calibrate import with_self_collision
from quadruped.robot_files.load import RobotLike, load_robot


def other_body(robot: RobotLike, trained: Robot, settings: Mapping[str, Any]) -> Robot:
    """`robot`, with the joint order, stance, ranges and easing that give the gait's numbers their meaning."""
    body = load_robot(robot, None if isinstance(robot, Robot) else settings)
    if missing := sorted(set(trained.joint_names) ^ set(body.joint_names)):
        raise InputError(
            f"A gait can only be tried on a body with the same joints, and just one of {trained.name} and "
            f"{body.name} has '{missing[0]}'. Train a new run for this robot."
        )
    order = [body.joint_names.index(name) for name in trained.joint_names]
    bodies = [0, *(joint + 1 for joint in order)]
    reordered = replace(
        body,
        bodies=tuple(body.bodies[index] for index in bodies),
        joints=tuple(
            replace(body.joints[index], parent=bodies.index(body.joints[index].parent), drive_rad_s=own.drive_rad_s)
            for index, own in zip(order, trained.joints)
        ),
        legs=tuple(replace(leg, joints=tuple(map(order.index, leg.joints))) for leg in body.legs),
        stance_rad=trained.stance_rad,
        low_rad=trained.low_rad,
        high_rad=trained.high_rad,
        wide_low_rad=trained.wide_low_rad,
        wide_high_rad=trained.wide_high_rad,
        servo_lag_s=trained.servo_lag_s,
        mirror=trained.mirror,
    )
    if any(joint.parent > index for index, joint in enumerate(reordered.joints)):
        raise InputError(f"The joints of {body.name} are not chained as those of {trained.name} are. Train a new run.")
    return with_self_collision(defaults.ENGINE, reordered)[0]
