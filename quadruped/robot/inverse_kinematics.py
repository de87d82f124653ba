"""Joint angles that put the feet in given places, by damped least squares."""

import numpy as np

from quadruped.robot.kinematics import Kinematics

DAMPING = 0.01  # in squared leg lengths, which keeps a straight leg from flailing
MAX_STEP_RAD = 0.3


def leg_of_joints(kinematics: Kinematics) -> np.ndarray:
    """The number of the leg that each joint is in."""
    legs = np.zeros(len(kinematics.mechanism.joints), int)
    for number, leg in enumerate(kinematics.mechanism.legs):
        legs[list(leg.joints)] = number
    return legs


def step_towards(kinematics: Kinematics, angles_rad: np.ndarray, targets_m: np.ndarray) -> np.ndarray:
    """The change of angles that brings each foot nearer to its target. Both may have leading dimensions."""
    length_m = kinematics.mechanism.leg_length_m
    leg_of = leg_of_joints(kinematics)
    feet_m = kinematics.feet_m(angles_rad)
    pivots_m = kinematics.body_poses(angles_rad)[..., 1:, :3, 3]

    # The Jacobian has a row for each joint: how its own foot moves as it turns.
    levers = (feet_m[..., leg_of, :] - pivots_m) / length_m
    jacobian = np.cross(kinematics.axes(angles_rad), levers)
    errors = (targets_m - feet_m) / length_m

    same_leg = leg_of[:, None] == leg_of
    normal = jacobian @ jacobian.swapaxes(-1, -2) * same_leg + DAMPING * np.eye(len(leg_of))
    pull = np.sum(jacobian * errors[..., leg_of, :], axis=-1)
    step_rad = np.linalg.solve(normal, pull[..., None])[..., 0]
    return np.asarray(step_rad.clip(-MAX_STEP_RAD, MAX_STEP_RAD))
