"""The gait test: the one way in which a policy's walk is measured."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from gymnasium import Env

from quadruped.agents.policies import require_fit
from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.tasks.trace import Trace
from quadruped.tasks.verdict import Gait, gait_of

TRIALS = 5
TRIAL_S = 20.0
FIRST_TRIAL_SEED = 2**40  # training's resets are seeded below 2**32, so it never meets these starts


def start_trial(env: Env[Any, Any], policy: Policy, trial: int = 0, command: Sequence[float] | None = None) -> Any:
    """Reset both, and return the first observation. With no `command`, a gait that takes one goes at its top speed."""
    if hasattr(policy, "reset"):
        policy.reset()
    if isinstance(env, QuadrupedEnv):
        require_fit(policy, env.task_spec)
        if command is None and (limits := env.task.limits_of(policy)):
            command = (limits.forward_m_s, 0.0, 0.0)
    return env.reset(seed=FIRST_TRIAL_SEED + trial, options=None if command is None else {"command": command})[0]


def trace_trial(env: QuadrupedEnv, policy: Policy, trial: int = 0, command: Sequence[float] | None = None) -> Trace:
    """Play from the stance until the time is up or the robot falls."""

    def rewards() -> Iterator[float]:
        observation = start_trial(env, policy, trial, command)
        while True:
            observation, reward, _, _, _ = env.step(policy(observation))
            yield reward

    return traced(env, rewards(), TRIAL_S)


def traced(env: QuadrupedEnv, playing: Iterator[float], seconds: float) -> Trace:
    """`playing` steps the environment once for each reward that it gives."""
    planned_steps = math.ceil(seconds / env.period_s - 1e-9)
    steps, movements, rewards = [], [], []
    for reward in itertools.islice(playing, planned_steps):
        steps.append(env.last_step)
        movements.append(env.last_movement)
        rewards.append(reward)
        if env.last_step.fell:
            break
    return Trace(steps, movements, rewards, planned_steps * env.period_s)


def gait_test(
    env: QuadrupedEnv,
    policy: Policy,
    trials: int = TRIALS,
    first_trial: int = 0,
    command: Sequence[float] | None = None,
) -> Gait:
    """A gait that can be driven is asked for its top forward speed, unless a `command` is given."""
    traces = [trace_trial(env, policy, trial, command) for trial in range(first_trial, first_trial + trials)]
    return gait_of(env.robot, traces, env.world.in_words(), env.task.limits_of(policy))
