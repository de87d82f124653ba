"""The trunk's pose: what is asked of it, and what keeps it level. Both are offsets of the feet, added to the gait."""

from typing import NamedTuple

import numpy as np
from numba import njit

from ..legs import PITCH, RISE, ROLL, YAW, Postures
from ..saved import Saved

CHANGE_S = 0.6  # from the stance to a limit
WALKING_SHARE = 0.6  # of the limits, which leaves the legs room to step
SLOPE_LAG_S = 0.5  # of the filter that takes the gait's rocking out of the ground's slope
STEEP_RAD = (0.15, 0.27)  # between which a gait for slopes takes over
LARGEST = 1e6  # stands for an infinite pose


class PoseLimits(NamedTuple):
    """The most that it does along each axis alone, at rest."""

    up_m: float
    down_m: float
    roll_rad: float
    pitch_rad: float
    yaw_rad: float


class Posture(Saved):
    KIND = "posture"
    STORED = ("limits", "offsets", "period_s", "levelling", "asked", "shares", "slope_rad")

    def __init__(self, postures: Postures, period_s: float) -> None:
        self.limits, self.offsets = postures
        self.period_s = period_s
        self.levelling = 1.0  # the share of a slope that it takes out of its trunk while it walks
        self.reset()

    def reset(self) -> None:
        self.asked = np.zeros(len(self.limits))
        self.shares = np.zeros(len(self.limits))  # of the limits, that it has now
        self.slope_rad = np.zeros(2)  # the roll and the pitch of the ground

    @property
    def pose_limits(self) -> PoseLimits:
        return PoseLimits(*self.limits[RISE].tolist(), *self.limits[[ROLL, PITCH, YAW]].min(axis=1).tolist())

    @property
    def steepness(self) -> float:
        """From 0 on the level to 1 on a steep way up."""
        return min(max((-self.slope_rad[1] - STEEP_RAD[0]) / (STEEP_RAD[1] - STEEP_RAD[0]), 0.0), 1.0)

    def ask(self, pose: tuple[float, float, float, float]) -> None:
        """What is no number counts as 0."""
        self.asked = np.nan_to_num(np.array(pose, float)).clip(-LARGEST, LARGEST)

    def made(self, axis: int) -> float:
        return float(self.shares[axis] * self.limits[axis, int(self.shares[axis] < 0)])

    def step(self, action: np.ndarray, amplitude: float, tilt_rad: np.ndarray | None) -> np.ndarray:
        """The gait's action in this posture. `tilt_rad` has the trunk's roll and pitch, if an IMU gives them."""
        if tilt_rad is None and not (self.asked.any() or self.shares.any()):
            return action
        wanted = self.asked.copy()
        if tilt_rad is not None:
            ground_rad = tilt_rad - (self.made(ROLL), self.made(PITCH))
            self.slope_rad += (ground_rad - self.slope_rad) * (self.period_s / SLOPE_LAG_S)
            wanted[ROLL : PITCH + 1] -= self.slope_rad * (1.0 - amplitude * (1.0 - self.levelling))
        room = 1.0 - amplitude * (1.0 - WALKING_SHARE)
        posed: np.ndarray = _posed(
            action, self.shares, wanted, self.limits, self.offsets, room, self.period_s / CHANGE_S
        )
        return posed


@njit(cache=True)
def _posed(
    action: np.ndarray,
    shares: np.ndarray,
    wanted: np.ndarray,
    limits: np.ndarray,
    offsets: np.ndarray,
    room: float,
    most_change: float,
) -> np.ndarray:
    """It moves `shares` towards the wanted pose. The axes draw on the same reach, so their shares add up."""
    for axis in range(len(wanted)):
        limit = limits[axis, int(wanted[axis] < 0)]
        wanted[axis] = wanted[axis] / limit if limit else 0.0
    wanted /= max(1.0, np.abs(wanted).sum() / room)
    posed = action.astype(np.float64)
    for axis in range(len(wanted)):
        shares[axis] += min(max(wanted[axis] - shares[axis], -most_change), most_change)
        size, side = abs(shares[axis]), int(shares[axis] < 0)
        posed += size * (offsets[axis, side, 0] + size * offsets[axis, side, 1])
    return np.minimum(np.maximum(posed, -1.0), 1.0).astype(np.float32)
