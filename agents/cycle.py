"""A policy that plays a cycle of poses, and steers if it can see its heading."""

import math
from typing import Any

import numpy as np

from quadruped.errors import InputError

from .saved import Saved
from .spaces import BoxActions

MAX_ERROR_RAD = 0.2  # a larger heading error steers no harder
NO_HEADING = -1


class CyclePolicy(Saved):
    KIND = "cycle"
    STORED = ("actions", "poses", "steering", "heading_index", "phase", "last_heading_rad")

    def __init__(
        self,
        actions: BoxActions,
        poses: np.ndarray,
        steering: np.ndarray | None = None,
        heading_index: int | None = None,
    ) -> None:
        """`steering` is added to `poses` for each radian of heading, up to `MAX_ERROR_RAD` of it."""
        self.actions = actions
        self.poses = poses
        self.steering = np.zeros_like(poses) if steering is None else steering
        self.heading_index = NO_HEADING if heading_index is None else heading_index
        self.reset()

    def reset(self) -> None:
        self.phase = 0
        self.last_heading_rad = 0.0

    def __call__(self, observation: Any) -> np.ndarray:
        pose = self.poses[self.phase]
        if self.heading_index != NO_HEADING:
            pose = pose + self._heading_error_rad(observation) * self.steering[self.phase]
        self.phase = (self.phase + 1) % len(self.poses)
        return self.actions(pose.clip(-1.0, 1.0))

    def _heading_error_rad(self, observation: Any) -> float:
        """The mean of two readings, which cancels the wag of a two-pose gait."""
        heading_rad = math.pi * float(observation[self.heading_index])
        mean_rad = (heading_rad + self.last_heading_rad) / 2
        self.last_heading_rad = heading_rad
        return min(max(mean_rad, -MAX_ERROR_RAD), MAX_ERROR_RAD)


def cycle_to_start_from(policy: object, poses: int, joints: int, heir: str) -> np.ndarray:
    """The poses of another learner's gait. Raises InputError if that is no cycle of so many."""
    if not isinstance(policy, CyclePolicy) or policy.poses.shape != (poses, joints):
        raise InputError(f"{heir} starts from a cycle of {poses} poses, such as planner and cma-es learn")
    return np.asarray(policy.poses.clip(-1, 1))
