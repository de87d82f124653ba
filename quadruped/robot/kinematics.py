"""Where a robot's parts are, given its joint angles."""

from functools import cached_property

import numpy as np

from quadruped.robot.geometry import balls, skew, transformed
from quadruped.robot.model import Mechanism


class Kinematics:
    """Forward kinematics in the trunk's frame. Angles may have any leading dimensions."""

    def __init__(self, mechanism: Mechanism) -> None:
        self.mechanism = mechanism
        origins = np.array([joint.origin for joint in mechanism.joints]).reshape(-1, 4, 4)
        cross = np.zeros_like(origins)
        for row, joint in zip(cross, mechanism.joints):
            row[:3, :3] = skew(joint.axis)
        # A joint's pose in its parent is the first, plus sin(angle) times the second, plus 1 - cos(angle) the third.
        self.rodrigues = origins, origins @ cross, origins @ cross @ cross
        self.hulls = [balls(body.collisions) for body in mechanism.bodies]
        self._axes = np.array([joint.axis for joint in mechanism.joints]).reshape(-1, 3, 1)
        self._foot_bodies = [leg.foot_body for leg in mechanism.legs]
        self._tips_m = np.array([[*leg.tip_m, 1.0] for leg in mechanism.legs]).reshape(-1, 4, 1)
        self.leg_of_joints = np.zeros(len(mechanism.joints), int)
        for number, leg in enumerate(mechanism.legs):
            self.leg_of_joints[list(leg.joints)] = number

    @cached_property
    def leg_length_m(self) -> float:
        return self.mechanism.leg_length_m

    def body_poses(self, angles_rad: np.ndarray) -> np.ndarray:
        """Each body's 4 x 4 pose."""
        angle = np.asarray(angles_rad)[..., None, None]
        fixed, sine, cosine = self.rodrigues
        local = fixed + np.sin(angle) * sine + (1.0 - np.cos(angle)) * cosine
        poses = np.empty((*local.shape[:-3], len(self.mechanism.bodies), 4, 4))
        poses[..., 0, :, :] = np.eye(4)
        for index, joint in enumerate(self.mechanism.joints):
            poses[..., index + 1, :, :] = poses[..., joint.parent, :, :] @ local[..., index, :, :]
        return poses

    def feet_m(self, angles_rad: np.ndarray) -> np.ndarray:
        """The tip of each leg."""
        return self.feet_in(self.body_poses(angles_rad))

    def feet_in(self, poses: np.ndarray) -> np.ndarray:
        """The tip of each leg, from the `body_poses`."""
        return np.asarray(poses[..., self._foot_bodies, :, :] @ self._tips_m)[..., :3, 0]

    def centre_of_mass_m(self, angles_rad: np.ndarray) -> np.ndarray:
        """Of the whole robot, in one pose."""
        bodies = self.mechanism.bodies
        centres_m = [transformed(pose, body.centre_m) for pose, body in zip(self.body_poses(angles_rad), bodies)]
        return np.asarray(np.average(centres_m, axis=0, weights=[body.mass_kg for body in bodies]))

    def axes(self, angles_rad: np.ndarray) -> np.ndarray:
        """The direction that each joint turns about."""
        return self.axes_in(self.body_poses(angles_rad))

    def axes_in(self, poses: np.ndarray) -> np.ndarray:
        """The joints' directions, from the `body_poses`."""
        return np.asarray(poses[..., 1:, :3, :3] @ self._axes)[..., 0]

    def lowest_m(self, angles_rad: np.ndarray) -> np.ndarray:
        """The height of each body's lowest point in one pose."""
        return np.array(
            [
                np.min(hull[:, :3] @ pose[2, :3] - hull[:, 3], initial=np.inf) + pose[2, 3]
                for hull, pose in zip(self.hulls, self.body_poses(angles_rad))
            ]
        )


def hips_m(mechanism: Mechanism) -> np.ndarray:
    return np.array([mechanism.joints[leg.joints[0]].origin[:3, 3] for leg in mechanism.legs])


def rest_pose_rad(mechanism: Mechanism) -> np.ndarray:
    """The file's zero pose, brought inside the limits."""
    return np.clip(0.0, *mechanism.limits_rad)
