"""A gait that obeys the command that it observes."""

import copy
import math
from typing import Any

import numpy as np
from numba import njit

from quadruped.errors import InputError

from ..legs import YAW
from ..limits import Limits
from ..saved import Saved
from .crawl import crawling
from .loop import TURN
from .mixer import STILL, Mixer
from .posture import LARGEST, PoseLimits, Posture
from .senses import Senses, drift_after

AHEAD = np.array([1.0, 0.0, 0.0])


class DrivenPolicy(Saved):
    KIND = "driven"
    STORED = ("mixer", "limits", "efforts", "command_index", "senses", "posture")
    RENAMED = {"limits": "_limits", "efforts": "blends"}
    _drift = 0.0  # the share of turn that it has found it needs to go straight

    def __init__(
        self, mixer: Mixer, limits: Limits, blends: np.ndarray, command_index: int, senses: Senses, posture: Posture
    ) -> None:
        """`blends` is a grid over the commands from one limit to the other, with a blend at each point."""
        self.mixer = mixer
        self._limits = np.array(limits)
        self.blends = blends
        self.command_index = command_index
        self.senses = senses
        self.posture = posture
        self.reset()

    @property
    def limits(self) -> Limits:
        return Limits(*self._limits.tolist())

    @property
    def period_s(self) -> float:
        return self.mixer.period_s

    @property
    def pose_limits(self) -> PoseLimits:
        return self.posture.pose_limits

    def reset(self) -> None:
        self.mixer.reset()
        self.senses.reset()
        self._drift = 0.0
        self.posture.reset()

    def pose(self, rise_m: float = 0.0, roll_rad: float = 0.0, pitch_rad: float = 0.0, yaw_rad: float = 0.0) -> None:
        """Move the trunk from the stance, until the next call or reset. A pose past the limits is scaled down."""
        self.posture.ask((rise_m, roll_rad, pitch_rad, yaw_rad))

    def sit(self) -> None:
        """Lower the trunk as far as it goes. `pose()` stands up again."""
        self.pose(-self.pose_limits.down_m)

    def __call__(self, observation: Any) -> np.ndarray:
        observation = np.array(observation, float)
        if not math.isfinite(observation.sum()):  # as in the exports, what is no number counts as 0
            observation = np.nan_to_num(observation, posinf=LARGEST, neginf=-LARGEST)
        command = observation[self.command_index :]
        if len(command) != 3:
            raise InputError("This gait must observe a command. Make its environment with the run's make_env().")
        shares = self._shares(command)
        mixer, limits = self.mixer, self.limits
        turn_rad_s = shares[TURN] * limits.turn_rad_s if shares.any() and mixer.amplitude else None
        yaw_rad = self.posture.made(YAW)
        correction = self.senses.correction(observation, yaw_rad, turn_rad_s, limits.turn_rad_s, mixer.period_s)
        self._drift = 0.0 if turn_rad_s is None else drift_after(self._drift, correction, mixer.period_s)
        shares[TURN] = min(max(shares[TURN] + correction + self._drift, -1.0), 1.0)
        action = mixer.step(
            self.blend_for(shares) if shares.any() else None, self._pace(shares), self.posture.steepness
        )
        return self.posture.step(action, mixer.amplitude, self.senses.tilt_rad(observation))

    def open_loop(self) -> DrivenPolicy:
        """The same gait, with no use for an IMU."""
        blind = copy.deepcopy(self)
        blind.senses = Senses({})
        return blind

    def forward_cycle(self) -> tuple[np.ndarray, float]:
        """The actions of one cycle at the top forward speed, and the time between them."""
        return self.mixer.cycle_at(self.blend_for(AHEAD), self._pace(AHEAD))

    def extreme_actions(self) -> np.ndarray:
        """Actions between which lie all that any command gives, on the way from any other too."""
        # A pose is linear in the blend between changes of sign, so the extremes lie at these.
        kept_axes = np.array(list(np.ndindex(2, 2, 2)))
        blends = np.unique((self.blends.reshape(-1, 1, 3) * kept_axes).reshape(-1, 3), axis=0)
        cycles = [self.mixer.samples_at(blend) for blend in blends]
        if self.mixer.crawl.is_played:
            cycles += [self.mixer.samples_at(STILL, crawling(strides)) for strides in (STILL, *np.eye(3), *-np.eye(3))]
        return np.vstack([*cycles, self.mixer.uphill] if self.mixer.uphill_hz else cycles)

    def _shares(self, command: np.ndarray) -> np.ndarray:
        """The command as shares of the limits. One that is past them is scaled down, and keeps its direction."""
        limits = self.limits.towards(command)
        shares = np.divide(command, limits, out=np.zeros(3), where=limits > 0)
        return np.asarray(shares / max(1.0, np.abs(shares).max()))

    def _pace(self, shares: np.ndarray) -> np.ndarray:
        return self.mixer.crawl.pace_for(shares * self.limits.towards(shares))

    def blend_for(self, shares: np.ndarray) -> np.ndarray:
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
