"""A policy that plays a cycle of poses, and steers if it can see its heading."""

import math
from typing import Any

import numpy as np

from .saved import Saved
from .spaces import BoxActions

MAX_ERROR_RAD = 0.2  # a larger heading error steers no harder


class CyclePolicy(Saved):
    def __init__(
        self, actions: BoxActions, poses: np.ndarray, steering: np.ndarray | None = None, heading_index: int = -1
    ) -> None:
        """`steering` is added to `poses` for each radian of heading, up to `MAX_ERROR_RAD` of it."""
        self.actions, self.poses, self.heading_index = actions, poses, heading_index
        self.steering = np.zeros_like(poses) if steering is None else steering
        self.reset()

    def reset(self) -> None:
        self.phase, self.last_heading_rad = 0, 0.0

    def __call__(self, observation: Any) -> np.ndarray:
        pose = self.poses[self.phase]
        if self.heading_index >= 0:
            heading_rad = math.pi * float(observation[self.heading_index])
            # The mean of two readings cancels the wag of a two-pose gait.
            error_rad = min(max((heading_rad + self.last_heading_rad) / 2, -MAX_ERROR_RAD), MAX_ERROR_RAD)
            pose, self.last_heading_rad = pose + error_rad * self.steering[self.phase], heading_rad
        self.phase = (self.phase + 1) % len(self.poses)
        return self.actions(np.minimum(np.maximum(pose, -1.0), 1.0))
