"""A cycle of poses."""

from .common import clamp
from .tables import HEADING_INDEX, JOINTS, MOST_ERROR, POSE_COUNT, POSES, STEERING


class Policy:
    """It plays a cycle of poses, and steers if it observes its heading."""

    def __init__(self) -> None:
        self.pose = 0
        self.last_heading = 0.0

    def act(self, observation: list[float]) -> list[float]:
        indices = range(self.pose * JOINTS, (self.pose + 1) * JOINTS)
        self.pose = (self.pose + 1) % POSE_COUNT
        if HEADING_INDEX < 0:
            return [clamp(POSES[i]) for i in indices]
        heading = observation[HEADING_INDEX]
        error = clamp((heading + self.last_heading) / 2, -MOST_ERROR, MOST_ERROR)  # the mean cancels the wag
        self.last_heading = heading
        return [clamp(POSES[i] + error * STEERING[i]) for i in indices]
