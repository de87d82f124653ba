"""A gait that obeys the command that it observes."""

import copy
import math
from typing import Any

import numpy as np
from numba import njit

from quadruped.errors import InputError

from ..cycle import NO_HEADING
from ..limits import Limits
from ..saved import Saved
from .loop import TURN
from .mixer import Mixer

HEADING_GAIN_HZ = 1.2  # rad/s of turn for each radian off the heading
HEADING_LAG_S = 0.25  # of the filter that takes the body's wag out of the reading
MOST_CORRECTION = 0.5  # of the limit on turning
LARGEST = 1e6  # stands for an infinite command


class DrivenPolicy(Saved):
    KIND = "driven"
    STORED = ("mixer", "limits", "efforts", "command_index", "heading_index", "held_heading_rad", "heading_error_rad")
    RENAMED = {"limits": "_limits", "efforts": "blends"}

    def __init__(
        self, mixer: Mixer, limits: Limits, blends: np.ndarray, command_index: int, heading_index: int | None
    ) -> None:
        """`blends` is a grid over the commands from one limit to the other, with a blend at each point."""
        self.mixer = mixer
        self._limits = np.array(limits)
        self.blends = blends
        self.command_index = command_index
        self.heading_index = NO_HEADING if heading_index is None else heading_index
        self.reset()

    @property
    def limits(self) -> Limits:
        return Limits(*self._limits.tolist())

    def reset(self) -> None:
        self.mixer.reset()
        self.held_heading_rad = 0.0
        self.heading_error_rad = 0.0

    def __call__(self, observation: Any) -> np.ndarray:
        observation = np.array(observation, float)
        if not math.isfinite(observation.sum()):  # as in the exports, what is no number counts as 0
            observation = np.nan_to_num(observation, posinf=LARGEST, neginf=-LARGEST)
        command = observation[self.command_index :]
        if len(command) != 3:
            raise InputError("This gait must observe a command. Make its environment with the run's make_env().")
        shares = self._shares(command)
        if self.heading_index != NO_HEADING:
            shares[TURN] += self._correction(shares, math.pi * float(observation[self.heading_index]))
        return self.mixer.step(self._blend(shares) if shares.any() else None)

    def open_loop(self) -> "DrivenPolicy":
        """The same gait, with no use for a heading."""
        return DrivenPolicy(copy.deepcopy(self.mixer), self.limits, self.blends, self.command_index, None)

    def forward_cycle(self) -> tuple[np.ndarray, float]:
        """The actions of one cycle at the top forward speed, and the time between them."""
        return self.mixer.cycle_at(self._blend(np.array([1.0, 0.0, 0.0])))

    def extreme_actions(self) -> np.ndarray:
        """The least and the most action that any command gives each joint, on the way from any other too."""
        # A pose is linear in the blend between changes of sign, so the extremes lie at these.
        kept_axes = np.array(list(np.ndindex(2, 2, 2)))
        blends = np.unique((self.blends.reshape(-1, 1, 3) * kept_axes).reshape(-1, 3), axis=0)
        poses = np.vstack([self.mixer.samples_at(blend) for blend in blends])
        return np.array([poses.min(axis=0), poses.max(axis=0)])

    def _shares(self, command: np.ndarray) -> np.ndarray:
        """The command as shares of the limits. One that is past them is scaled down, and keeps its direction."""
        limits = self.limits.towards(command)
        shares = np.divide(command, limits, out=np.zeros(3), where=limits > 0)
        return np.asarray(shares / max(1.0, np.abs(shares).max()))

    def _correction(self, shares: np.ndarray, heading_rad: float) -> float:
        """The share of turn that holds the heading. While it turns or stands, it takes the heading that it has."""
        if shares[TURN] or not shares.any() or not self.limits.turn_rad_s:
            self.held_heading_rad = heading_rad
        error_rad = math.remainder(self.held_heading_rad - heading_rad, math.tau)
        self.heading_error_rad += (error_rad - self.heading_error_rad) * min(1.0, self.mixer.period_s / HEADING_LAG_S)
        if not error_rad:
            return 0.0
        share = HEADING_GAIN_HZ * self.heading_error_rad / self.limits.turn_rad_s
        return min(max(share, -MOST_CORRECTION), MOST_CORRECTION)

    def _blend(self, shares: np.ndarray) -> np.ndarray:
        return np.asarray(_interpolated(self.blends, shares))


@njit(cache=True)
def _interpolated(grid: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Between the eight points of the grid around these shares, each of which runs from -1 to 1."""
    last = np.array(grid.shape[:3]) - 1
    place = (shares + 1.0) / 2.0 * last
    first = np.minimum(place.astype(np.int64), last - 1)
    beyond = place - first
    blend = np.zeros(3)
    for i, j, k in np.ndindex(2, 2, 2):
        weight = abs(1 - i - beyond[0]) * abs(1 - j - beyond[1]) * abs(1 - k - beyond[2])
        blend += weight * grid[first[0] + i, first[1] + j, first[2] + k]
    return blend
