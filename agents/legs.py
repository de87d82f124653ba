"""What an agent on the drive task is told about the robot's body."""

from typing import Protocol

import numpy as np


class Legs(Protocol):
    """Places are in leg lengths, in the trunk's frame: x forward, y left and z up."""

    leg_length_m: float
    pendulum_time_s: float  # sqrt(leg length / g)
    servo_speed_rad_s: float  # with no load, of the slowest
    feet: np.ndarray  # a row for each, in a stance that has them around the centre of mass
    radius: float  # of the feet about their middle
    stance_action: np.ndarray
    can_sidestep: bool  # whether every foot can move sideways at the same height
    is_balanced: bool  # whether its mass is the same on the left as on the right
    top_command: np.ndarray  # forward and sideways in m/s and turn in rad/s, beyond what any gait makes

    def actions_for(self, feet: np.ndarray) -> np.ndarray:
        """The actions that bring the feet nearest to these places. Leading dimensions are kept."""
