"""A test's result in plain words."""

from collections.abc import Sequence

from quadruped.runs.gait_test import TRIAL_S
from quadruped.runs.run import Run
from quadruped.runs.subjects import MeanReturn
from quadruped.tasks.verdict import Gait

NOT_STANDING = "It does not stand. Check its masses, robot.torque and robot.stance."
STILL_LEGS_S = 0.05
STILL_RAD_S = 0.05


def run_verdict(run: Run, result: Gait | MeanReturn) -> str:
    """A run with the user's own reward was not asked to walk, so it is told first what it did."""
    if isinstance(result, MeanReturn):
        return f"Mean return without exploration: {result.mean_return:.4g}"
    if not run.config.reward:
        return verdict(result)
    if run.has_reward:
        opening = f"By your reward, its mean return is {result.mean_return:z.4g} in {TRIAL_S:g} s."
    else:
        opening = f"It was trained on your reward; for its return, add --reward {run.config.reward}."
    return f"{opening} {_movement(result)} By the gait test: {verdict(result)}"


def verdict(gait: Gait) -> str:
    """Whether it walks, how fast, what is wrong, and in which world."""
    speed = f"{gait.speed_m_s:z.3f} m/s ({gait.speed_legs_s:z.2f} leg lengths a second)"
    if gait.clean:
        sentences = [f"It walks, at {speed}, and the gait is clean."]
    elif gait.walks:
        sentences = [f"It walks, at {speed}.", f"The gait is not clean: {_listed(gait.faults)}."]
    else:
        sentences = [f"It does not walk: {_listed(gait.faults)}.", f"It gains {speed}."]
    sentences += [gait.strain, f"That is in {world_in_words(gait.world)}."]
    return " ".join(filter(None, sentences))


def world_in_words(settings: str) -> str:
    return f"a world with {settings}" if settings else "a perfect world"


def _movement(gait: Gait) -> str:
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
