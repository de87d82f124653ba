"""What a stretch of steps achieved, for the agents that judge whole gaits."""

import math

from .protocol import Transition
from .saved import Saved


class Stretch(Saved):
    """Sums over steps. With a user's own reward, or in another environment, the reward stands in for distance."""

    KIND = "stretch"
    STORED = {
        "steps": "steps",
        "forward": "forward_legs",
        "progress": "progress_legs",
        "turn_rad": "turn_rad",
        "tilt_squared": "tilt_squared",
        "fell": "fell",
    }

    def __init__(self) -> None:
        self.steps = 0
        self.forward_legs = 0.0  # along the body's own heading
        self.progress_legs = 0.0  # along the heading that the stretch began with
        self.turn_rad = 0.0
        self.tilt_squared = 0.0
        self.fell = False

    def add(self, transition: Transition) -> None:
        self.steps += 1
        motion = transition.motion
        if motion is None or "reward_forward" not in transition.info:
            self.forward_legs += transition.reward
            self.progress_legs += transition.reward
            return
        self.forward_legs += motion.forward_legs
        self.progress_legs += motion.forward_legs * math.cos(self.turn_rad + motion.turn_rad / 2)
        self.turn_rad += motion.turn_rad
        self.tilt_squared += motion.tilt_rad**2
        self.fell = bool(transition.terminated)
