"""Steps a second on the drive task in MuJoCo, while crawler walks: alone, and in a batch."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np

from quadruped.api import load
from quadruped.benchmark.measure import BenchmarkOptions, median_seconds, row
from quadruped.physics.mujoco_engine import bare_batch
from quadruped.runs.gait_test import played

ACTIONS = 1000  # an episode's
COPIES = 256
MANY_COPIES = 4096
BATCH_STEPS = 25_600  # of all copies together, in each round
ANT = "Gymnasium Ant-v5"
DRIVE = {"id": "Quadruped-v0", "task": "drive", "engine": "mujoco"}

Work = tuple[Callable[[], object], int]  # a round, and how many steps it makes


def walk_actions() -> np.ndarray:
    """The actions of the bundled gait at its top speed."""
    run = load("crawler")
    with run.make_test_env(engine="mujoco") as env:
        return np.array([env.last_step.action for _ in played(env, run.policy, [None] * ACTIONS)], np.float32)


def alone(actions: np.ndarray, **arguments: Any) -> Work:
    env = gymnasium.make(**arguments)
    env.reset(seed=0)
    return lambda: [any(env.step(action)[2:4]) and env.reset() for action in actions], len(actions)


def _in_turn(step: Callable[[np.ndarray], object], actions: np.ndarray, copies: int) -> Work:
    """Each round goes on with the walk where the last has left it."""
    remaining = iter(np.broadcast_to(actions[:, None], (len(actions), copies, actions.shape[1])))
    count = max(1, min(BATCH_STEPS // copies, len(actions) // 10))
    for _ in range(len(actions) // 20):  # up to speed
        step(next(remaining))
    return lambda: [step(next(remaining)) for _ in range(count)], count * copies


def batched(actions: np.ndarray, copies: int, threads: int, **arguments: Any) -> Work:
    envs = gymnasium.make_vec(num_envs=copies, threads=threads, **DRIVE, **arguments)  # type: ignore[arg-type]
    envs.reset(seed=0)
    return _in_turn(envs.step, actions, copies)


def _bare(actions: np.ndarray) -> Work:
    env: Any = gymnasium.make(**DRIVE).unwrapped  # type: ignore[arg-type]
    step = bare_batch(env.robot, env.physics.step_s, round(env.period_s / env.physics.step_s), COPIES)
    return _in_turn(step, env.robot.angles_rad(actions), COPIES)


def rates_of(works: dict[str, Work], clock: Callable[[], float]) -> dict[str, float]:
    seconds = median_seconds({name: work for name, (work, _) in works.items()}, clock=clock)
    return {name: steps / seconds[name] for name, (_, steps) in works.items()}


def stepping(options: BenchmarkOptions) -> Iterator[dict[str, Any]]:
    actions = walk_actions()
    batch, many, bare = f"a batch of {COPIES}", f"a batch of {MANY_COPIES}", "the bare mujoco.batch"
    ours = {
        "one environment": alone(actions, **DRIVE),
        "one, with an IMU and a random world": alone(actions, **DRIVE, imu=True, world={"randomize": True}),
        batch: batched(actions, COPIES, threads=1),
        many: batched(actions, MANY_COPIES, threads=1),
    }
    ant_actions = np.random.default_rng(0).uniform(-1, 1, actions.shape).astype(np.float32)
    rates = rates_of(ours | {ANT: alone(ant_actions, id="Ant-v5"), bare: _bare(actions)}, time.process_time)
    for name, peer in [*((name, ANT) for name in ours), (batch, bare)]:
        yield row(f"{name}: steps a CPU second", rates[name], peer, rates[peer], more_is_better=True)

    rates = rates_of({str(threads): batched(actions, COPIES, threads) for threads in (1, 2)}, time.perf_counter)
    yield row(f"{batch}, two threads: steps a second", rates["2"], "one thread", rates["1"], more_is_better=True)
