"""The gait test: the one way in which a policy's walk is measured."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence

from quadruped.agents.policies import require_fit
from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.tasks.trace import TIME_UP, Trace
from quadruped.tasks.verdict import GaitResult, gait_of

TRIALS = 5
TRIAL_S = 20.0
STANDING_S = 1.0
FIRST_TRIAL_SEED = 2**40  # training's resets are seeded below 2**32, so it never meets these starts

MaybeCommand = Sequence[float] | None  # None leaves it as it is


def reset_policy(policy: Policy) -> None:
    if hasattr(policy, "reset"):
        policy.reset()


def played(env: QuadrupedEnv, policy: Policy, commands: Iterable[MaybeCommand], trial: int = 0) -> Iterator[float]:
    """From the stance, take an action for each command, and give its reward. It plays on after an ending.

    A gait that can be driven starts at its top forward speed, unless it is asked for another. The course is for
    training, so a level floor takes its place.
    """
    require_fit(policy, env.task_spec)
    reset_policy(policy)
    commands = iter(commands)
    last = next(commands)
    limits = env.task.limits_of(policy)
    first = (limits.forward_m_s, 0.0, 0.0) if last is None and limits else last
    options = {"command": first, "world": {"terrain": None} if env.world.is_course else None}
    observation, _ = env.reset(seed=FIRST_TRIAL_SEED + trial, options=options)
    for command in itertools.chain([last], commands):
        if command is not None and command is not last:
            env.drive(*command)
        last = command
        observation, reward, _, _, _ = env.step(policy(observation))
        yield reward


def traced(env: QuadrupedEnv, rewards: Iterator[float], seconds: float) -> Trace:
    """Of what is being `played`, until the time is up or the episode ends."""
    planned_steps = math.ceil(seconds / env.period_s - 1e-9)
    steps, earned = [], []
    for reward in itertools.islice(rewards, planned_steps):
        steps.append(env.last_step)
        earned.append(reward)
        if env.last_ending:
            break
    return Trace(steps, earned, planned_steps * env.period_s, env.last_ending or TIME_UP)


def trace_trial(env: QuadrupedEnv, policy: Policy, trial: int = 0, command: MaybeCommand = None) -> Trace:
    """A trial of a user's own task is a whole episode."""
    seconds = env.settings.episode_s if env.settings.has_own_task else TRIAL_S
    return traced(env, played(env, policy, itertools.repeat(command), trial), seconds)


def gait_test(
    env: QuadrupedEnv, policy: Policy, trials: int = TRIALS, first_trial: int = 0, command: MaybeCommand = None
) -> GaitResult:
    """A gait that can be driven is asked for its top forward speed, unless a `command` is given."""
    traces = [trace_trial(env, policy, trial, command) for trial in range(first_trial, first_trial + trials)]
    return gait_of(
        env.robot,
        traces,
        _standing(env, first_trial),
        env.world.off_the_course().in_words(),
        env.task.limits_of(policy),
    )


def _standing(env: QuadrupedEnv, trial: int) -> Trace:
    """Of the last action in which the robot holds its stance, when it has settled."""
    stance = env.robot.action_for(env.robot.stance_rad)
    trace = traced(env, played(env, lambda observation: stance, itertools.repeat(None), trial), STANDING_S)
    return Trace(trace.steps[-1:], trace.rewards[-1:], trace.planned_s)
