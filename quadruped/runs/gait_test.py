"""The gait test: the one definition of how well a policy walks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import Env

from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv

TRIALS = 5
TRIAL_S = 20.0
WALKING_LEGS_S = 0.5
FIRST_TRIAL_SEED = 2**40  # training's resets are seeded below 2**32, so it never meets these starts


@dataclass(frozen=True)
class Gait:
    """Medians over the trials. `fell` is true if any trial fell."""

    walks: bool
    fell: bool
    speed_m_s: float  # along the starting heading
    speed_legs_s: float
    path_speed_m_s: float  # along the body's own heading
    heading_change_deg: float
    leg_length_m: float


def start_trial(env: Env[Any, Any], policy: Policy, trial: int = 0) -> Any:
    """Reset both, and return the first observation."""
    if hasattr(policy, "reset"):
        policy.reset()
    return env.reset(seed=FIRST_TRIAL_SEED + trial)[0]


def play_trial(env: QuadrupedEnv, policy: Policy, seconds: float, trial: int = 0) -> Iterator[dict[str, Any]]:
    """Each step's `info`, from the stance until the time is up or the robot falls."""
    observation = start_trial(env, policy, trial)
    for _ in range(math.ceil(seconds / env.period_s - 1e-9)):
        observation, _, fell, _, info = env.step(policy(observation))
        yield info
        if fell:
            return


def gait_test(env: QuadrupedEnv, policy: Policy, trials: int = TRIALS, first_trial: int = 0) -> Gait:
    seconds = math.ceil(TRIAL_S / env.period_s - 1e-9) * env.period_s
    results = []
    for trial in range(first_trial, first_trial + trials):
        steps = list(play_trial(env, policy, seconds, trial))
        last, path_m = steps[-1], sum(info["forward"] for info in steps)
        results.append((last["position"][0] / seconds, path_m / seconds, abs(last["heading"]), last["fell"]))
    speed_m_s, path_speed_m_s, heading_rad, _ = np.median(results, axis=0).tolist()
    fell, leg_length_m = any(fell for *_, fell in results), env.robot.leg_length_m
    return Gait(
        walks=not fell and speed_m_s / leg_length_m >= WALKING_LEGS_S,
        fell=fell,
        speed_m_s=speed_m_s,
        speed_legs_s=speed_m_s / leg_length_m,
        path_speed_m_s=path_speed_m_s,
        heading_change_deg=math.degrees(heading_rad),
        leg_length_m=leg_length_m,
    )
