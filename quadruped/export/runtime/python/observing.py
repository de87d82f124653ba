"""The gait of a policy that acts on an observation."""

import math

from .common import clamp, finite, in_range, targets, wrapped
from .cycle import Policy  # or that of grid, actor or feedback
from .tables import (
    BOUNDS,
    CYCLE_POSES,
    CYCLE_RAD,
    FORWARD_M_S,
    HEADING_INPUT,
    INPUTS,
    JOINTS,
    MIDDLES,
    OBSERVES_GRAVITY,
    PITCH_INPUT,
    REACHES,
    ROLL_INPUT,
    SOURCES,
    TAKES_COMMANDS,
)


class Gait:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.policy = Policy()
        self.open_loop_pose = 0
        self.last_action = [0.0] * JOINTS
        self.command = [FORWARD_M_S, 0.0, 0.0] if TAKES_COMMANDS else []

    if TAKES_COMMANDS:

        def drive(self, forward_m_s: float, sideways_m_s: float, turn_rad_s: float) -> None:
            """Left is positive. Zeros stop it, and so does anything that is not a number."""
            self.command = [finite(value) for value in (forward_m_s, sideways_m_s, turn_rad_s)]

    def __call__(self, observation: list[float]) -> list[float]:
        """The policy as it was trained: from an observation to an action, both from -1 to 1."""
        return self.policy.act([float(value) for value in observation])

    def step(self, readings: list[float]) -> list[float]:
        """From what READING_NAMES lists to targets in radians."""
        self.last_action = self(self.observation(readings))
        return targets(self.last_action)

    def open_loop_step(self) -> list[float]:
        """The next pose of the gait's cycle. It needs no readings."""
        first = self.open_loop_pose * JOINTS
        self.open_loop_pose = (self.open_loop_pose + 1) % CYCLE_POSES
        return [in_range(j, CYCLE_RAD[first + j]) for j in range(JOINTS)]

    def observation(self, readings: list[float]) -> list[float]:
        """It is picked from the readings, gravity's direction, the last action and the command, and is scaled."""
        sources = [readings[i] for i in range(INPUTS)]
        if HEADING_INPUT >= 0:
            sources[HEADING_INPUT] = wrapped(finite(sources[HEADING_INPUT]))
        gravity = [0.0, 0.0, 0.0]
        if OBSERVES_GRAVITY:
            roll, pitch = finite(sources[ROLL_INPUT]), finite(sources[PITCH_INPUT])
            gravity = [math.sin(pitch), -math.sin(roll) * math.cos(pitch), -math.cos(roll) * math.cos(pitch)]
        sources += gravity + self.last_action + self.command
        scales = zip(SOURCES, MIDDLES, REACHES, BOUNDS)
        return [clamp((sources[i] - middle) / reach, -most, most) for i, middle, reach, most in scales]
