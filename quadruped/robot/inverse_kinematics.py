"""Joint angles that put the feet in given places, by damped least squares."""

from collections.abc import Sequence

import numpy as np

from quadruped.robot.kinematics import Kinematics

DAMPING = 0.01  # in squared leg lengths, which keeps a straight leg from flailing
MAX_STEP_RAD = 0.3


def jacobian_of(kinematics: Kinematics, angles_rad: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The feet's places, and a row for each joint: how its own foot moves as it turns. Both are in leg lengths."""
    length_m = kinematics.leg_length_m
    poses = kinematics.body_poses(angles_rad)
    feet_m = kinematics.feet_in(poses)
    levers_m = feet_m[..., kinematics.leg_of_joints, :] - poses[..., 1:, :3, 3]
    return feet_m / length_m, np.cross(kinematics.axes_in(poses), levers_m / length_m)


def step_towards(
    kinematics: Kinematics, angles_rad: np.ndarray, targets_m: np.ndarray, weights: Sequence[float] = (1.0, 1.0, 1.0)
) -> np.ndarray:
    """The change of angles that brings each foot nearer to its target, with these weights on x, y and z.

    Angles and targets may have leading dimensions.
    """
    leg_of = kinematics.leg_of_joints
    feet, jacobian = jacobian_of(kinematics, angles_rad)
    jacobian = jacobian * weights
    errors = (targets_m / kinematics.leg_length_m - feet) * weights

    same_leg = leg_of[:, None] == leg_of
    normal = jacobian @ jacobian.swapaxes(-1, -2) * same_leg + DAMPING * np.eye(len(leg_of))
    pull = np.sum(jacobian * errors[..., leg_of, :], axis=-1)
    step_rad = np.linalg.solve(normal, pull[..., None])[..., 0]
    return np.asarray(step_rad.clip(-MAX_STEP_RAD, MAX_STEP_RAD))
