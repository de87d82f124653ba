"""What the user asks of a gait that is being played. A viewer changes it, and the player obeys it."""

from collections.abc import Sequence

import numpy as np

from quadruped.agents.cpg.posture import PoseLimits
from quadruped.agents.limits import Limits

NOTCH = 0.25  # of a limit, for each press
FORWARD, BACK, LEFT, RIGHT, TURN_LEFT, TURN_RIGHT = (sign * axis for axis in np.eye(3) for sign in (1, -1))
MOVES = {"w": FORWARD, "s": BACK, "z": LEFT, "c": RIGHT, "a": TURN_LEFT, "d": TURN_RIGHT}
MOVES |= {"i": FORWARD, "k": BACK, "u": LEFT, "o": RIGHT, "j": TURN_LEFT, "l": TURN_RIGHT}
POSE_NOTCH = 0.2
RISE, ROLL, PITCH, YAW = np.eye(4)
POSES = {"t": RISE, "g": -RISE, "f": -ROLL, "h": ROLL, "y": -PITCH, "n": PITCH, "v": YAW, "b": -YAW}
SIT = "m"  # and stand up
STOP = "x"
RESET = "r"
PUSH = "p"


class Controls:
    def __init__(
        self,
        moments: Sequence[str],
        limits: Limits | None,
        pose_limits: PoseLimits | None = None,
        is_real: bool = False,
    ) -> None:
        """It begins at the last of the `moments` of training, and at top speed, or at rest if the robot `is_real`."""
        self.is_real = is_real
        self.moments = moments
        self.moment = self.played_moment = moments[-1]
        self.limits = limits  # None for a gait that cannot be driven
        self.shares = FORWARD * (not is_real)  # of the limits
        self.pose_limits = pose_limits if pose_limits and any(pose_limits) else None
        self.pose_shares = np.zeros(4)  # of those
        self.wants_reset = False
        self.wants_push = False
        self.is_paused = False
        self.measured = np.zeros(3)  # the velocity that the robot makes

    @property
    def wants_restart(self) -> bool:
        return self.wants_reset or self.moment != self.played_moment

    @property
    def command(self) -> tuple[float, float, float] | None:
        return self.limits.command_at(self.shares) if self.limits else None

    @property
    def is_asked_to_move(self) -> bool:
        """A gait that cannot be driven only goes forward, and stops only for a real robot."""
        return bool(any(self.command) if self.command else self.shares[0] > 0 or not self.is_real)

    @property
    def pose(self) -> tuple[float, ...]:
        """The trunk's rise in m, and its roll, pitch and yaw in rad."""
        up_m, down_m, *angles_rad = self.pose_limits or np.zeros(len(PoseLimits._fields))
        return tuple((self.pose_shares * (up_m if self.pose_shares[0] > 0 else down_m, *angles_rad)).tolist())

    def press(self, letters: str) -> None:
        for letter in letters:
            self.wants_reset |= letter == RESET
            self.wants_push |= letter == PUSH
            if letter == STOP:
                self.shares = np.zeros(3)
            elif letter in MOVES:
                self.shares = np.clip(self.shares + NOTCH * MOVES[letter], -1.0, 1.0)
            elif letter in POSES:
                self.pose_shares = np.clip(self.pose_shares + POSE_NOTCH * POSES[letter], -1.0, 1.0).round(9)
            elif letter == SIT and self.pose_limits:
                self.shares = np.zeros(3)
                self.pose_shares = np.zeros(4) if self.pose_shares[0] == -1 else -RISE
