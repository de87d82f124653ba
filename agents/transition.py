"""One step, as an agent is told of it."""

from typing import Any, NamedTuple, Protocol

import numpy as np


class Motion(Protocol):
    """How a robot moved in one step."""

    forward_legs: float  # leg lengths along its own heading
    progress_legs: float  # along the heading at the start of the episode
    sideways_legs: float  # to its left
    turn_rad: float  # to the left
    heading_rad: float  # the net turn since the episode began
    tilt_rad: float
    slip_legs: float  # of the average foot
    off_feet: float  # the share of the step for which anything but a foot was down
    lifts_legs: np.ndarray  # each foot's greatest height
    heats: np.ndarray  # each servo's mean of (torque / stall)^2
    fell: bool
    command: tuple[float, ...]  # on the drive task: forward and sideways in m/s, and turn in rad/s


class Transition(NamedTuple):
    observation: Any
    action: Any
    reward: float
    next_observation: Any
    terminated: bool  # the task ended, as in a fall
    truncated: bool  # only the episode's time ran out
    info: dict[str, Any]
    motion: Motion | None = None  # None where there is no robot

    @property
    def ends_episode(self) -> bool:
        return self.terminated or self.truncated
