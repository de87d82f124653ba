"""What a stretch of steps achieved, for the agents that judge whole gaits."""

from .saved import Saved
from .transition import Transition


class Stretch(Saved):
    """Sums over steps. Where there is no robot, nothing turns or tilts."""

    KIND = "stretch"
    STORED = {
        "steps": "steps",
        "reward": "reward",
        "turn_rad": "turn_rad",
        "heading_rad": "heading_rad",
        "tilt_squared": "tilt_squared",
        "fell": "fell",
    }

    def __init__(self) -> None:
        self.steps = 0
        self.reward = 0.0
        self.turn_rad = 0.0
        self.heading_rad = 0.0  # the episode's net turn at the stretch's end
        self.tilt_squared = 0.0
        self.fell = False

    def add(self, transition: Transition) -> None:
        self.steps += 1
        self.reward += transition.reward
        if motion := transition.motion:
            self.turn_rad += motion.turn_rad
            self.heading_rad = motion.heading_rad
            self.tilt_squared += motion.tilt_rad**2
            self.fell = bool(transition.terminated)
