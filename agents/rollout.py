"""What a rollout of steps achieved, for the agents that judge whole gaits."""

import numpy as np

from .saved import Saved
from .transition import Transition


class Rollout(Saved):
    """Sums over steps, and the ends that they led to. Where there is no robot, only the reward is counted."""

    KIND = "stretch"
    STORED = (
        "steps",
        "reward",
        "forward_legs",
        "sideways_legs",
        "turn_rad",
        "tilt_squared",
        "slip_legs",
        "off_feet",
        "lifts_legs",
        "heading_rad",
        "command",
        "fell",
    )
    GROWS = True

    def __init__(self) -> None:
        self.steps = 0
        self.reward = 0.0
        self.forward_legs = 0.0
        self.sideways_legs = 0.0
        self.turn_rad = 0.0
        self.tilt_squared = 0.0
        self.slip_legs = 0.0
        self.off_feet = 0.0
        self.lifts_legs = np.zeros(1)  # each foot's greatest height
        self.heading_rad = 0.0  # the episode's net turn at the rollout's end
        self.command = np.zeros(3)  # the last
        self.fell = False

    def add(self, transition: Transition) -> None:
        self.steps += 1
        self.reward += transition.reward
        motion = transition.motion
        if motion is None:
            return
        self.forward_legs += motion.forward_legs
        self.sideways_legs += motion.sideways_legs
        self.turn_rad += motion.turn_rad
        self.tilt_squared += motion.tilt_rad**2
        self.slip_legs += motion.slip_legs
        self.off_feet += motion.off_feet
        self.lifts_legs = np.maximum(self.lifts_legs, motion.lifts_legs)
        self.heading_rad = motion.heading_rad
        self.command = np.array(motion.command)
        self.fell = motion.fell
