"""A test's result in plain words."""

import math
from collections.abc import Sequence

from quadruped.agents.limits import Limits
from quadruped.reports.diagnosis import likely_cause
from quadruped.run import Run
from quadruped.runs.config import RunConfig
from quadruped.runs.gait_test import TRIAL_S
from quadruped.runs.problems import MeanReturn
from quadruped.tasks.trace import TIME_UP
from quadruped.tasks.verdict import GaitResult

NOT_STANDING = "It does not stand. Check its masses, robot.torque and robot.stance."
WARM = 0.1  # the heat from which a remedy is named
CARRYING_SHARE = 0.4
SLOW_HZ = 1.5
STILL_LEGS_S = 0.05
STILL_RAD_S = 0.05


def run_verdict(run: Run, result: GaitResult | MeanReturn) -> str:
    """A run with the user's own reward or task was not asked to walk, so it is told first what it did."""
    if isinstance(result, MeanReturn):
        return f"Mean return without exploration: {result.mean_return:.4g}"
    has_own_task = run.config.env.has_own_task
    if not (run.config.reward or has_own_task):
        cause = "" if result.walks else f" {likely_cause(run.robot, run.config, run.minutes, result)}"
        return verdict(result) + cause
    if not run.has_reward:
        opening = f"It was trained on your reward; for its return, add --reward {run.config.reward}."
    elif has_own_task:
        opening = f"On your task, its mean return is {result.mean_return:z.4g}."
    else:
        opening = f"By your reward, its mean return is {result.mean_return:z.4g} in {TRIAL_S:g} s."
    if has_own_task:
        endings = [
            f"{count} {name if name == TIME_UP else f'ended by {name!r}'}" for name, count in result.endings.items()
        ]
        opening += f" Of {sum(result.endings.values())} episodes, {_listed(endings)}."
    return f"{opening} {_movement(result)} By the gait test: {verdict(result)}"


def verdict(gait: GaitResult) -> str:
    """Whether it walks, how fast, what is wrong, and in which world."""
    speed = f"{gait.speed_m_s:z.3f} m/s ({gait.speed_legs_s:z.2f} leg lengths a second)"
    if gait.clean:
        sentences = [f"It walks, at {speed}, and the gait is clean."]
    elif gait.walks:
        sentences = [f"It walks, at {speed}.", f"The gait is not clean: {_listed(gait.faults)}."]
    else:
        sentences = [f"It does not walk: {_listed(gait.faults)}.", f"It gains {speed}."]
    sentences += [
        _heat(gait) if gait.walks else "",
        gait.strain,
        f"That is in {world_in_words(gait.world)}.",
        _reach(gait.limits),
    ]
    return " ".join(filter(None, sentences))


def obedience(gait: GaitResult, command: Sequence[float]) -> str:
    """What it made of a command."""
    made = "It falls." if gait.fell else f"It makes {_velocity(gait.forward_m_s, gait.sideways_m_s, gait.turn_rad_s)}."
    where = f"That is in {world_in_words(gait.world)}."
    sentences = [
        f"It is asked for {_velocity(*command)}.",
        made,
        "" if gait.fell else _heat(gait),
        where,
        _reach(gait.limits),
    ]
    return " ".join(filter(None, sentences))


def _heat(gait: GaitResult) -> str:
    """Its cadence, its hottest servo, and what would cool that."""
    cadence = "" if math.isnan(gait.cadence_hz) else f"It steps at {gait.cadence_hz:.1f} Hz. "
    heats = f"a heat of {gait.heat:.2f} walking and {gait.standing_heat:.2f} standing, where 1 is stalled"
    if gait.heat < WARM:
        remedy = ""
    elif gait.standing_heat > CARRYING_SHARE * gait.heat:
        remedy = (
            " Much of that is from carrying the body: less mass, a stronger servo or straighter legs would cool it."
        )
    elif gait.limits and gait.cadence_hz > SLOW_HZ:
        remedy = " Going slower would cool it: drive it gently, or train cpg with a lower agent.top_speed."
    else:
        remedy = f" A stronger servo{'' if gait.limits else ', or a slow gait from --agent cpg,'} would cool it."
    return f"{cadence}Its hottest servo is {gait.hottest_servo}, with {heats}.{remedy}"


def parent_in_words(config: RunConfig) -> str:
    parent = config.parent
    assert parent
    experience = f"{parent.steps} steps" if config.gymnasium_id else f"{parent.minutes:.4g} robot minutes"
    return f"{parent.run}, which {parent.agent} learned in {experience}"


def _velocity(forward_m_s: float, sideways_m_s: float, turn_rad_s: float) -> str:
    return f"{forward_m_s:z.3f} m/s forward, {sideways_m_s:z.3f} m/s sideways and a turn of {turn_rad_s:z.2f} rad/s"


def _reach(limits: Limits | None) -> str:
    if not limits:
        return ""
    sideways = f"{limits.sideways_m_s:.2f} m/s sideways" if limits.sideways_m_s else "not sideways"
    return (
        f"It takes commands of up to {limits.forward_m_s:.2f} m/s forward, {limits.backward_m_s:.2f} m/s back "
        f"and {limits.turn_rad_s:.2f} rad/s of turn, {'and' if limits.sideways_m_s else 'but'} {sideways}."
    )


def world_in_words(settings: str) -> str:
    return f"a world with {settings}" if settings else "a perfect world"


def _movement(gait: GaitResult) -> str:
    least_m_s = STILL_LEGS_S * gait.leg_length_m
    ways = [
        f"{positive if value > 0 else negative} at {abs(value):.3f} {unit}"
        for value, least, unit, positive, negative in (
            (gait.forward_m_s, least_m_s, "m/s", "goes forward", "goes backwards"),
            (gait.sideways_m_s, least_m_s, "m/s", "moves to its left", "moves to its right"),
            (gait.turn_rad_s, STILL_RAD_S, "rad/s", "turns left", "turns right"),
        )
        if abs(value) > least
    ]
    return f"It {_listed(ways or ['stays where it is'])}."


def _listed(phrases: Sequence[str]) -> str:
    return phrases[0] if len(phrases) == 1 else f"{', '.join(phrases[:-1])}, and {phrases[-1]}"
