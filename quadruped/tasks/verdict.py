"""The figures of a gait, whether it walks and is clean, and what is wrong with it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from quadruped.agents.limits import Limits
from quadruped.robot.model import Robot
from quadruped.robot.names import feet_in_words
from quadruped.tasks.trace import Trace


class Standard(NamedTuple):
    """What a gait that does not fall must also keep to."""

    least_speed_legs_s: float
    most_off_feet_share: float
    least_foot_lift_legs: float
    most_foot_slip: float = math.inf
    most_tilt_deg: float = math.inf
    most_heading_change_deg: float = math.inf


WALKS = Standard(least_speed_legs_s=0.5, most_off_feet_share=0.05, least_foot_lift_legs=0.01)
CLEAN = WALKS._replace(
    most_off_feet_share=0.01,
    least_foot_lift_legs=0.04,
    most_foot_slip=0.15,
    most_tilt_deg=6.0,
    most_heading_change_deg=15.0,
)
LIFT_PERCENTILE = 95
LEAST_TRAVEL_LEGS = 0.1  # that slip is divided by
MUCH_OF_THE_TIME = 1 / 3


@dataclass(frozen=True)
class Figures:
    """Of one trial. docs/environment.md defines each."""

    fell: bool
    speed_m_s: float  # along the starting heading
    speed_legs_s: float
    path_speed_m_s: float  # along the body's own heading
    heading_change_deg: float
    leg_length_m: float
    mean_return: float
    # These leave out the trial's start.
    forward_m_s: float
    sideways_m_s: float
    turn_rad_s: float
    off_feet_share: float
    foot_lift_legs: float
    foot_slip: float
    tilt_deg: float
    servo_limit_share: float
    cadence_hz: float
    heat: float


@dataclass(frozen=True)
class GaitResult(Figures):
    """Medians over trials. `fell` is true if any trial fell, and `mean_return` is the mean."""

    walks: bool
    clean: bool
    faults: tuple[str, ...]  # what keeps it from being clean, the gravest first
    strain: str  # that a servo is at its limit for much of the time, if one is
    hottest_servo: str
    standing_heat: float  # of that servo
    world: str  # in words; empty for the perfect one
    limits: Limits | None  # of a gait that can be driven
    endings: dict[str, int]  # how many trials ended in each way

    def numbers(self) -> dict[str, float]:
        """The figures and flags alone."""
        return {name: value for name, value in vars(self).items() if isinstance(value, float | bool)}


class Parts(NamedTuple):
    """Of one trial, or their medians: what the figures take the worst of."""

    lifts_legs: np.ndarray  # for each foot
    down_shares: np.ndarray  # for each body, without its foot
    limit_shares: np.ndarray  # for each servo
    heats: np.ndarray  # likewise


def gait_of(
    robot: Robot, traces: Sequence[Trace], standing: Trace, world: str, limits: Limits | None = None
) -> GaitResult:
    """The verdict on some trials. `standing` is of the robot in its stance."""
    each, parts_of_each = zip(*map(_measured, traces))
    medians = {field.name: float(np.median([getattr(f, field.name) for f in each])) for field in fields(Figures)}
    overall = {"fell": any(f.fell for f in each), "mean_return": float(np.mean([f.mean_return for f in each]))}
    figures = Figures(**medians | overall)  # type: ignore[arg-type]
    parts = Parts(*(np.median(values, axis=0) for values in zip(*parts_of_each)))
    grave = _faults(robot, figures, parts, WALKS)
    faults = grave | {kind: words for kind, words in _faults(robot, figures, parts, CLEAN).items() if kind not in grave}
    return GaitResult(
        **vars(figures),
        walks=not grave,
        clean=not faults,
        faults=tuple(faults.values()),
        strain=_strain(robot, parts),
        hottest_servo=robot.joint_names[parts.heats.argmax()],
        standing_heat=float(standing.effort().heats[parts.heats.argmax()]),
        world=world,
        limits=limits,
        endings=dict(Counter(trace.ending for trace in traces).most_common()),
    )


def _measured(trace: Trace) -> tuple[Figures, Parts]:
    leg_length_m = trace.steps[0].leg_length
    settled = trace.settled()
    footfalls, effort = settled.footfalls(), settled.effort()
    parts = Parts(
        lifts_legs=np.percentile(footfalls.heights_m, LIFT_PERCENTILE, axis=0).clip(0) / leg_length_m,
        down_shares=footfalls.others_down.mean(axis=0),
        limit_shares=effort.limit_shares,
        heats=effort.heats,
    )
    travel_m = math.hypot(settled.total("forward"), settled.total("sideways"))
    fell = bool(trace.each("fell").any())
    counted_s = trace.planned_s if fell else trace.duration_s  # a task of the user's may end early, and well
    speed_m_s = trace.total("progress") / counted_s
    figures = Figures(
        fell=fell,
        speed_m_s=speed_m_s,
        speed_legs_s=speed_m_s / leg_length_m,
        path_speed_m_s=trace.total("forward") / counted_s,
        heading_change_deg=math.degrees(abs(trace.steps[-1].heading)),
        leg_length_m=leg_length_m,
        mean_return=sum(trace.rewards),
        forward_m_s=settled.total("forward") / settled.duration_s,
        sideways_m_s=settled.total("sideways") / settled.duration_s,
        turn_rad_s=settled.total("turn") / settled.duration_s,
        off_feet_share=footfalls.others_down.any(axis=1).mean(),
        foot_lift_legs=parts.lifts_legs.min(),
        foot_slip=settled.total("slip") / max(travel_m, LEAST_TRAVEL_LEGS * leg_length_m),
        tilt_deg=math.degrees(np.sqrt(np.mean(footfalls.tilts_rad**2))),
        servo_limit_share=parts.limit_shares.max(),
        cadence_hz=settled.cadence_hz(),
        heat=parts.heats.max(),
    )
    return figures, parts


def _faults(robot: Robot, figures: Figures, parts: Parts, standard: Standard) -> dict[str, str]:
    """Each way in which the gait falls short of the standard, in words."""
    if figures.fell:
        return {"fall": "it falls"}
    faults = {}
    is_slow = not figures.speed_legs_s >= standard.least_speed_legs_s
    if is_slow:
        faults["speed"] = _slowness(figures, standard)
    if figures.off_feet_share > standard.most_off_feet_share:
        what = "its trunk is on the ground" if parts.down_shares.argmax() == 0 else "it kneels"
        faults["off feet"] = f"{what} for {figures.off_feet_share:.0%} of the time"
    if figures.foot_lift_legs < standard.least_foot_lift_legs:
        feet = feet_in_words(robot, parts.lifts_legs <= max(standard.least_foot_lift_legs, parts.lifts_legs.min()))
        verb = "drags" if figures.foot_lift_legs < WALKS.least_foot_lift_legs else "barely lifts"
        faults["lift"] = f"it {verb} its {feet}"
    if figures.foot_slip > standard.most_foot_slip and not is_slow:
        faults["slip"] = f"its feet slide {figures.foot_slip:.2f} m for each metre"
    if figures.tilt_deg > standard.most_tilt_deg:
        faults["tilt"] = f"its trunk tilts by {figures.tilt_deg:.1f} degrees"
    if figures.heading_change_deg > standard.most_heading_change_deg:
        faults["heading"] = f"it turns by {figures.heading_change_deg:.0f} degrees"
    return faults


def _slowness(figures: Figures, standard: Standard) -> str:
    least_m_s = standard.least_speed_legs_s * figures.leg_length_m
    if figures.path_speed_m_s >= least_m_s:
        return "it veers off its course"
    if figures.path_speed_m_s <= -least_m_s:
        return "it goes backwards"
    return f"it is slower than {standard.least_speed_legs_s} leg lengths a second"


def _strain(robot: Robot, parts: Parts) -> str:
    strained = np.flatnonzero(parts.limit_shares > MUCH_OF_THE_TIME)
    if not len(strained):
        return ""
    share = parts.limit_shares.max()
    if len(strained) == 1:
        return f"The servo of {robot.joints[strained[0]].name} is at its limit for {share:.0%} of the time."
    return f"{len(strained)} servos are at their limit for up to {share:.0%} of the time."
