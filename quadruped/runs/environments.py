"""The environment of a run, and what its agent is told about it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import gymnasium
import numpy as np

from quadruped.agents.protocol import Policy, Task
from quadruped.agents.registry import import_named
from quadruped.env import IMU_MIRROR_SIGN, QuadrupedEnv
from quadruped.errors import InputError
from quadruped.reward import Reward
from quadruped.robot.model import Robot
from quadruped.runs.config import RunConfig
from quadruped.runs.gait_test import gait_test, start_trial

Env = gymnasium.Env[Any, Any]

MAX_EPISODE_STEPS = 10_000  # for an environment that has no limit of its own


def make_env(config: RunConfig, robot: Robot | None, **changes: Any) -> Env:
    if robot is not None:
        arguments: dict[str, Any] = {**config.env.model_dump(), "world": config.world, **changes}
        return QuadrupedEnv(robot, **arguments)
    try:
        env = gymnasium.make(str(config.gymnasium_id), **changes)
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(f"Cannot make the environment '{config.gymnasium_id}': {error}") from None
    is_limited = env.spec is not None and env.spec.max_episode_steps
    return env if is_limited else gymnasium.wrappers.TimeLimit(env, MAX_EPISODE_STEPS)


def make_test_env(config: RunConfig, robot: Robot | None) -> Env:
    """Tests are made in the perfect world, whatever the run was trained in."""
    return make_env(config, robot, **({"world": None} if robot else {}))


@contextmanager
def training_envs(config: RunConfig, robot: Robot | None, reward: Reward | None = None) -> Iterator[tuple[Env, Env]]:
    """One to learn in, and one for tests. `reward` stands in for the config's name."""
    reward = reward or (import_named(config.reward) if config.reward else None)
    with make_env(config, robot, **({"reward": reward} if robot else {})) as env, make_test_env(config, robot) as tests:
        yield env, tests


def task_of(env: Env) -> Task:
    if not isinstance(env, QuadrupedEnv):
        return Task(env.observation_space, env.action_space)
    # A weak or stuck joint breaks the symmetry that the body was built with.
    mirror = None if env.world.weak_joint or env.world.stuck_joint else env.robot.mirror
    return Task(
        env.observation_space,
        env.action_space,
        targets_poses=True,
        mirror_order=mirror.order if mirror else None,
        mirror_sign=mirror.sign if mirror else None,
        heading_index=len(env.robot.joints) + 2 if env.settings.imu else None,
        sensor_mirror_sign=IMU_MIRROR_SIGN if env.settings.imu else (),
    )


def mean_return(env: Env, policy: Policy, episodes: int) -> float:
    total = 0.0
    for episode in range(episodes):
        observation, ended = start_trial(env, policy, episode), False
        while not ended:
            observation, reward, terminated, truncated, _ = env.step(policy(observation))
            total, ended = total + float(reward), terminated or truncated
    return total / episodes


def score(env: Env, policy: Policy, trials: int) -> dict[str, float]:
    """The gait test's figures, or the mean return where there is no robot."""
    if isinstance(env, QuadrupedEnv):
        return {name: float(value) for name, value in asdict(gait_test(env, policy, trials)).items()}
    return {"mean_return": mean_return(env, policy, trials)}


def episode_seed(seed: int, episode: int) -> int:
    return int(np.random.SeedSequence([seed, episode]).generate_state(1)[0])
