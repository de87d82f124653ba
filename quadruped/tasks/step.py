"""What one action did, and what a reward is a function of."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numba import njit

from quadruped.physics.footing import Footfalls
from quadruped.physics.interface import state_in
from quadruped.physics.servo import Effort

CLEARANCE = 0.05  # leg lengths


class Command(NamedTuple):
    """A velocity in the body's own axes."""

    forward_m_s: float
    sideways_m_s: float  # to its left
    turn_rad_s: float  # likewise


class Step(NamedTuple):
    """The named quantities of one action."""

    forward: float  # m, along the body's own heading
    sideways: float  # m, to its left
    progress: float  # m, along the heading that the episode started with
    turn: float  # rad, to the left
    heading: float  # rad, the net turn since the episode started
    tilt: float  # rad
    height: float  # m, of the trunk's centre of mass
    fell: bool
    angles: np.ndarray  # rad
    action: np.ndarray  # -1 to 1
    leg_length: float  # m
    period: float  # s
    command: Command  # on the drive task; otherwise zero
    # These are from every step of the physics within the action.
    contacts: np.ndarray  # the share of the time for which each foot was down
    lifts: np.ndarray  # m, each foot's greatest height
    off_feet: float  # the share of the time for which anything but a foot was down
    slip: float  # m, that the average foot slid while it was down
    drag: float  # m, that it moved near the ground: in full on it, and not at all from CLEARANCE up
    torques: np.ndarray  # N m, each servo's root mean square
    work: float  # J, the positive work of all servos


Reward = Callable[[Step], float | Mapping[str, float]]  # a number, or named terms that are added


class Movement(NamedTuple):
    """All that happened in the physics during one action."""

    action: np.ndarray
    command: Command
    track: np.ndarray
    footfalls: Footfalls
    effort: Effort
    has_diverged: bool  # the simulation became unstable, which ends an episode as a fall does


def step_of(movement: Movement, heading_rad: float, leg_length_m: float, period_s: float) -> Step:
    """The named quantities of a movement that began at a net turn of `heading_rad`."""
    before = state_in(movement.track[0])
    after = state_in(movement.track[-1])
    turn_rad = math.remainder(after.heading_rad - before.heading_rad, math.tau)
    x = after.position_m[0] - before.position_m[0]
    y = after.position_m[1] - before.position_m[1]
    # The heading halfway through the step, so that a wagging body is not short-changed.
    cos, sin = math.cos(heading_rad + turn_rad / 2), math.sin(heading_rad + turn_rad / 2)
    contacts, lifts_m, off_feet, slip_m, drag_m = _summed(tuple(movement.footfalls), CLEARANCE * leg_length_m)
    return Step(
        forward=cos * x + sin * y,
        sideways=cos * y - sin * x,
        progress=x,
        turn=turn_rad,
        heading=heading_rad + turn_rad,
        tilt=after.tilt_rad,
        height=after.position_m[2],
        fell=movement.has_diverged or movement.footfalls.has_fallen(movement.track),
        angles=np.array(after.angles_rad),
        action=movement.action,
        leg_length=leg_length_m,
        period=period_s,
        command=movement.command,
        contacts=contacts,
        lifts=lifts_m,
        off_feet=off_feet,
        slip=slip_m,
        drag=drag_m,
        torques=movement.effort.torques_nm,
        work=movement.effort.work_j,
    )


@njit(cache=True)
def _summed(
    footfalls: tuple[np.ndarray, ...], clearance_m: float
) -> tuple[np.ndarray, np.ndarray, float, float, float]:
    heights_m, feet_down, moves_m, slips_m, others_down = footfalls
    steps, feet = heights_m.shape
    contacts = np.array([feet_down[:, foot].mean() for foot in range(feet)])
    lifts_m = np.array([heights_m[:, foot].max() for foot in range(feet)])
    off_feet = sum([others_down[step].any() for step in range(steps)]) / steps
    nearness = np.clip(1.0 - heights_m / clearance_m, 0.0, 1.0)
    return contacts, lifts_m, off_feet, slips_m.sum() / feet, (nearness * moves_m).sum() / feet
