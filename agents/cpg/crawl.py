"""The slow gait, and how much of it each command gets.

It has a cycle for each direction, as the trot has, and with the same timing. A crawl comes of it when the front
legs are played early and the rear ones late, so that one foot is up at a time, and the body sways away from that foot.
"""

import numpy as np

from ..limits import Limits
from ..saved import Saved

CYCLES = 7  # in place; then, for each axis, the one to its positive side and the one to its negative side
SAMPLES = 24  # of a cycle
# A pace is a share of the stride for each axis of the command, and then these.
TEMPO = 3  # times the slow gait's own frequency
GEAR = 4  # from 0 for the slow gait alone to 1 for the trot alone
STAGGER = 5  # from 1 for a crawl forward, through 0 for a trot's timing, to -1 for a crawl backward
TROTTING = np.array([0.0, 0.0, 0.0, 1.0, 1.0, 0.0])
# The gear changes between these tempos, unless the trot's top speed comes sooner.
FIRST_CHANGE_TEMPO, LAST_CHANGE_TEMPO = 1.25, 3.5
LAST_CHANGE_SHARE = 0.8  # of that top speed
LEAST_TEMPO = 0.6
UNSTAGGERED_GEAR = 0.5
LEAST_SPEED = 1e-4  # stands for an axis along which it cannot go slowly


class Crawl(Saved):
    KIND = "crawl"
    STORED = ("cycles", "sway", "leads", "hz", "speeds", "trim", "trot_m_s", "overshoot")

    def __init__(self, joints: int) -> None:
        """One that is never played."""
        self.cycles = np.zeros((CYCLES, SAMPLES, joints))
        self.sway = np.zeros((SAMPLES, joints))  # added to them
        self.leads = np.zeros(joints)  # the share of a cycle by which each joint is played early
        self.hz = 1.0
        self.speeds = np.zeros(len(Limits._fields))  # that its cycles make
        self.trim = 0.0  # the share of a turn's stride that keeps it straight
        self.trot_m_s = 0.0  # the top speed of the gait that takes over from it
        self.overshoot = 0.0  # the share by which it would be too fast halfway between the two

    @property
    def is_played(self) -> bool:
        return bool(self.speeds[0] > 0 and self.trot_m_s > 0)

    @property
    def changing_tempos(self) -> tuple[float, float]:
        last = min(LAST_CHANGE_TEMPO, LAST_CHANGE_SHARE * self.trot_m_s / self.speeds[0])
        return min(FIRST_CHANGE_TEMPO, last / 2), float(last)

    def pace_for(self, command: np.ndarray) -> np.ndarray:
        """Its stride grows with the command, then its tempo, and then the trot takes over."""
        if not self.is_played:
            return TROTTING
        forward_m_s, backward_m_s, sideways_m_s, turn_rad_s = np.maximum(self.speeds, LEAST_SPEED).tolist()
        strides = command / (backward_m_s if command[0] < 0 else forward_m_s, sideways_m_s, turn_rad_s)
        strides[2] += self.trim * max(strides[0], 0.0)
        size = float(np.abs(strides).sum())
        first, last = self.changing_tempos
        gear = 1.0 - min(max((last - size) / (last - first), 0.0), 1.0) ** 2
        tempo = max(size, LEAST_TEMPO)
        stagger = max(0.0, 1.0 - gear / UNSTAGGERED_GEAR) * (-1.0 if command[0] < 0 else 1.0)
        return np.array([*strides / tempo, min(tempo, last), gear, stagger])


def crawling(strides: np.ndarray) -> np.ndarray:
    """The pace of the slow gait alone, with these shares of its strides."""
    return np.array([*strides, 1.0, 0.0, -1.0 if strides[0] < 0 else 1.0])
