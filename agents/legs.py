"""What an agent on the drive task is told about the robot's body."""

from typing import NamedTuple, Protocol

import numpy as np

RISE, ROLL, PITCH, YAW = POSE_AXES = range(4)


class Postures(NamedTuple):
    """By axis and side, of which the positive one is first."""

    limits: np.ndarray  # in m for the rise, and else in rad
    offsets: np.ndarray  # of each joint's action: the factors of the share of the limit, and of its square


class Legs(Protocol):
    """Places are in leg lengths, in the trunk's frame: x forward, y left and z up."""

    leg_length_m: float
    pendulum_time_s: float  # sqrt(leg length / g)
    servo_speed_rad_s: float  # with no load, of the slowest
    feet: np.ndarray  # a row for each, in a stance that has them around the centre of mass
    radius: float  # of the feet about their middle
    stance_action: np.ndarray
    leg_of_joints: np.ndarray
    can_sidestep: bool  # whether every foot can move sideways at the same height
    splay: float  # how far a foot's only level way is off the line of travel: from 0 along it to 1 at 45 degrees
    is_balanced: bool  # whether its mass is the same on the left as on the right
    top_command: np.ndarray  # forward and sideways in m/s and turn in rad/s, beyond what any gait makes

    @property
    def postures(self) -> Postures:
        """How it moves its trunk from the stance."""

    def actions_for(self, feet: np.ndarray) -> np.ndarray:
        """The actions that bring the feet nearest to these places. Leading dimensions are kept."""
