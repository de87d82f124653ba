"""What a stretch of steps achieved, for the agents that judge whole cycles of poses."""

import math

from .protocol import Transition
from .saved import Saved


class Travel(Saved):
    """Sums over steps. With a user's own reward, or in another environment, the reward stands in for distance."""

    def __init__(self) -> None:
        self.steps = 0
        self.forward = 0.0  # leg lengths along the body's own heading
        self.progress = 0.0  # along the heading that the stretch began with
        self.turn_rad, self.tilt_squared = 0.0, 0.0
        self.fell = False

    def add(self, transition: Transition) -> None:
        info = transition.info
        is_robot = "reward_forward" in info
        forward, turn_rad = (info["reward_forward"], info["turn"]) if is_robot else (transition.reward, 0.0)
        self.steps += 1
        self.forward += forward
        self.progress += forward * math.cos(self.turn_rad + turn_rad / 2)
        self.turn_rad += turn_rad
        self.tilt_squared += info["tilt"] ** 2 if is_robot else 0.0
        self.fell = bool(info.get("fell", False))
