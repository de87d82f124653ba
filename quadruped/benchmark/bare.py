"""Learning with nothing around it: no files, rows or snapshots."""

import time
from typing import cast

import numpy as np

from quadruped.agents.protocol import Agent
from quadruped.agents.transition import Motion, Transition
from quadruped.env import QuadrupedEnv


def train_bare(agent: Agent, env: QuadrupedEnv, steps: int, seed: int = 0) -> np.ndarray:
    """A row for each step: seconds in the agent, and seconds in `env.step`."""
    observation, laps = env.reset(seed=seed)[0], []
    for _ in range(steps):
        started = time.perf_counter()
        action = agent.act(observation)
        acted = time.perf_counter()
        after, reward, fell, timed_out, info = env.step(action)
        transition = Transition(observation, action, reward, after, fell, timed_out, info, cast(Motion, env.last_step))
        stepped = time.perf_counter()
        agent.learn(transition)
        laps.append((acted - started + time.perf_counter() - stepped, stepped - acted))
        observation = env.reset()[0] if fell or timed_out else after
    return np.array(laps)
