"""The gait test: the one way in which a policy's walk is measured."""

import math
from typing import Any

from gymnasium import Env

from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.tasks.trace import Trace
from quadruped.tasks.verdict import Gait, gait_of

TRIALS = 5
TRIAL_S = 20.0
FIRST_TRIAL_SEED = 2**40  # training's resets are seeded below 2**32, so it never meets these starts


def start_trial(env: Env[Any, Any], policy: Policy, trial: int = 0) -> Any:
    """Reset both, and return the first observation."""
    if hasattr(policy, "reset"):
        policy.reset()
    return env.reset(seed=FIRST_TRIAL_SEED + trial)[0]


def trace_trial(env: QuadrupedEnv, policy: Policy, trial: int = 0) -> Trace:
    """Play from the stance until the time is up or the robot falls."""
    planned_steps = math.ceil(TRIAL_S / env.period_s - 1e-9)
    steps, movements, rewards = [], [], []
    observation = start_trial(env, policy, trial)
    for _ in range(planned_steps):
        observation, reward, fell, _, _ = env.step(policy(observation))
        steps.append(env.last_step)
        movements.append(env.last_movement)
        rewards.append(reward)
        if fell:
            break
    return Trace(steps, movements, rewards, planned_steps * env.period_s)


def gait_test(env: QuadrupedEnv, policy: Policy, trials: int = TRIALS, first_trial: int = 0) -> Gait:
    traces = [trace_trial(env, policy, trial) for trial in range(first_trial, first_trial + trials)]
    return gait_of(env.robot, traces, env.world.in_words())
