"""Driving a gait from the keyboard."""

import numpy as np

from quadruped.agents.limits import Limits

NOTCH = 0.25  # of a limit, for each press
MOVES = {"w": (1, 0, 0), "s": (-1, 0, 0), "z": (0, 1, 0), "c": (0, -1, 0), "a": (0, 0, 1), "d": (0, 0, -1)}
STOP = "x"


class Keys:
    """Each press changes the command by a notch. It begins at the top forward speed."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._shares = np.array([1.0, 0.0, 0.0])

    @property
    def command(self) -> tuple[float, float, float]:
        return self._limits.command_at(self._shares)

    def press(self, letters: str) -> None:
        for letter in letters:
            if letter == STOP:
                self._shares = np.zeros(3)
            elif letter in MOVES:
                self._shares = np.clip(self._shares + NOTCH * np.array(MOVES[letter]), -1.0, 1.0)

    def lines(self) -> list[str]:
        """The keys, each with what it has now asked for."""
        forward_m_s, sideways_m_s, turn_rad_s = self.command
        sideways = [f"z, c: step left, right   {sideways_m_s:+z.2f} m/s"] if self._limits.sideways_m_s else []
        return [
            f"w, s: forward, back   {forward_m_s:+z.2f} m/s",
            f"a, d: turn left, right   {turn_rad_s:+z.2f} rad/s",
            *sideways,
            f"{STOP}: stop",
        ]
