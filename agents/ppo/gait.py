"""The base gait: a cycle of actions for each direction, to which the network adds its correction."""

import math

import numpy as np

from ..cpg.inverse import BRISK_TURN_RAD_S
from ..cpg.loop import FORWARD, Loop, poses_of, stepping_in_place
from ..cpg.policy import DrivenPolicy
from ..legs import Legs
from ..limits import Limits
from ..saved import Saved

DIRECTIONS = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]], float)
RAMP = 4.0  # pendulum times, for a command to go from 0 to its limit
SPOT_LIFT_LEGS = 0.15
# For the course.
HIGH_LIFT_LEGS = 0.33
HIGH_STEP_S, HIGH_STEP_RAD = 0.1, 1.9  # a cycle lasts that long, and as long again as a servo takes for this angle
TALL_LEGS, MOST_RISE_LEGS = 0.74, 0.12  # a trunk that is lower is raised, to clear an edge
COURSE_SHARES = Limits(0.5, 0.45, 0.35, 0.55)  # of a gait's limits on the level
SPOT_SHARE = 0.8  # likewise, of the task's


class BaseGait(Saved):
    KIND = "base-gait"
    STORED = ("stance", "in_place", "strides", "limits", "period_s", "ramp_s")
    RENAMED = {"limits": "_limits"}

    def __init__(self, legs: Legs, cycles: np.ndarray, cycle_s: float, limits: Limits, period_s: float) -> None:
        """`cycles` has actions by sample and joint: for stepping in place, and then for the limit in each direction.

        They are sampled anew, so that a cycle lasts an even number of actions: its halves then mirror each other.
        """
        ticks = _resampled(cycles, 2 * math.ceil(cycle_s / period_s / 2 - 0.35))
        self.stance = legs.stance_action
        self.in_place = ticks[:, 0] - self.stance  # by tick and joint
        self.strides = ticks[:, 1:] - ticks[:, :1]  # by tick, direction and joint
        self._limits = np.array(limits)
        self.period_s = period_s
        self.ramp_s = RAMP * legs.pendulum_time_s

    @property
    def limits(self) -> Limits:
        return Limits(*self._limits.tolist())

    @property
    def clock(self) -> np.ndarray:
        """The sine and the cosine of the phase, at each tick."""
        phases_rad = math.tau * np.arange(len(self.in_place)) / len(self.in_place)
        return np.column_stack([np.sin(phases_rad), np.cos(phases_rad)])

    def offsets(self, ticks: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Of each copy's action from the stance, for commands that are these shares of the limits."""
        weights = np.maximum(shares @ DIRECTIONS.T, 0.0)
        return np.asarray(self.in_place[ticks] + (weights[:, None] @ self.strides[ticks])[:, 0])


def gait_on_the_spot(legs: Legs, limits: Limits, period_s: float, is_for_course: bool) -> BaseGait:
    """It lifts each foot in turn, and goes nowhere: all travel is for the network to learn."""
    if not legs.can_sidestep:  # it turns by skidding
        limits = limits._replace(turn_rad_s=min(limits.turn_rad_s, BRISK_TURN_RAD_S))
    loop = stepping_in_place(legs)._replace(lift=SPOT_LIFT_LEGS)
    if is_for_course:
        loop = _high_loop(legs)
        limits = Limits(*(SPOT_SHARE * limit for limit in limits))
    cycles = np.array([poses_of(loop, legs, FORWARD, 1.0)] * (1 + len(DIRECTIONS)))
    return BaseGait(legs, cycles, loop.cycle_s, limits, period_s)


def gait_of_cpg(legs: Legs, policy: DrivenPolicy, needs_high_steps: bool) -> BaseGait:
    """Its trot, at one cadence for every command."""
    mixer = policy.mixer
    blends = [np.zeros(3), *map(policy.blend_for, DIRECTIONS)]
    cycles = np.array([mixer.samples_at(blend) for blend in blends])
    cycle_s = 1 / mixer.hz_at(blends[1])
    if not needs_high_steps:
        return BaseGait(legs, cycles, cycle_s, policy.limits, mixer.period_s)
    high = _high_loop(legs)
    shares = np.abs(DIRECTIONS * COURSE_SHARES.towards(DIRECTIONS)).sum(axis=1)
    stride_shares = shares * high.cycle_s / cycle_s
    cycles[1:] = cycles[0] + stride_shares[:, None, None] * (cycles[1:] - cycles[0])
    cycles += poses_of(high, legs, FORWARD, 1.0) - poses_of(stepping_in_place(legs), legs, FORWARD, 1.0)
    limits = Limits(*np.multiply(COURSE_SHARES, policy.limits).tolist())
    return BaseGait(legs, cycles, high.cycle_s, limits, mixer.period_s)


def _high_loop(legs: Legs) -> Loop:
    """Stepping in place, for the course."""
    low = stepping_in_place(legs)
    cycle_s = max(low.cycle_s, HIGH_STEP_S + HIGH_STEP_RAD / legs.servo_speed_rad_s)
    rise_legs = np.clip(TALL_LEGS + legs.feet[:, 2].mean(), 0.0, MOST_RISE_LEGS)
    return low._replace(cycle_s=cycle_s, lift=HIGH_LIFT_LEGS, crouch=low.crouch - rise_legs)


def _resampled(cycles: np.ndarray, ticks: int) -> np.ndarray:
    """By tick, cycle and joint."""
    samples = cycles.shape[1]
    places = np.arange(ticks) * samples / ticks
    before = places.astype(int)
    between = (places - before)[:, None]
    return np.asarray((1 - between) * cycles[:, before] + between * cycles[:, (before + 1) % samples]).swapaxes(0, 1)
