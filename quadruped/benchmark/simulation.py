"""Simulated seconds for each second on the clock, under random actions."""

from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from quadruped import defaults
from quadruped.benchmark.measure import BenchmarkOptions, median_seconds, row
from quadruped.physics.quiet import silenced
from quadruped.robot.model import Robot
from quadruped.robot_files.load import load_robot, robot_file

SIMULATED_S = 60.0  # in each round
PERIOD_S, ANT_BULLET_PERIOD_S, ANT_PERIOD_S = 0.4, 0.0165, 0.05


def _random_steps(step: Callable[[np.ndarray], object], joints: int, period_s: float) -> Callable[[], object]:
    actions = np.random.default_rng(0).uniform(-1, 1, (round(SIMULATED_S / period_s), joints)).astype(np.float32)
    step(actions[0])  # compiling is no part of the rate
    return lambda: [step(action) for action in actions]


def _gymnasium_steps(name: str, period_s: float, **arguments: Any) -> Callable[[], object]:
    with silenced():
        env = gymnasium.make(name, **arguments)
        env.reset(seed=0)
    joints = len(env.action_space.sample())
    return _random_steps(lambda action: any(env.step(action)[2:4]) and env.reset(), joints, period_s)


def _envpool_steps() -> Callable[[], object]:
    import envpool

    pool = envpool.make("Ant-v5", env_type="gymnasium", num_envs=1, num_threads=1)
    pool.reset()
    return _random_steps(lambda action: pool.step(action[None]), 8, ANT_PERIOD_S)


def _race(
    what: str, ours: Callable[[], object], peers: dict[str, Callable[[], object] | None]
) -> Iterator[dict[str, Any]]:
    seconds = median_seconds({"": ours} | {name: steps for name, steps in peers.items() if steps})
    for name, steps in peers.items():
        theirs = SIMULATED_S / seconds[name] if steps else None
        yield row(
            what, SIMULATED_S / seconds[""], name if steps else f"{name} (not installed)", theirs, more_is_better=True
        )


def _in_bullet(robot: Robot, file: Path, with_ants: bool) -> Iterator[dict[str, Any]]:
    from quadruped.benchmark.textbook import textbook_loop

    peers: dict[str, Any] = {
        "textbook loop": _random_steps(textbook_loop(robot, file).step, len(robot.joints), PERIOD_S)
    }
    if with_ants:
        ant = "pybullet_envs_gymnasium"
        peers["AntBulletEnv-v0"] = find_spec(ant) and _gymnasium_steps(f"{ant}:AntBulletEnv-v0", ANT_BULLET_PERIOD_S)
    ours = _gymnasium_steps("Quadruped-v0", PERIOD_S, robot=robot, engine="bullet")
    return _race(f"{robot.name}, Bullet: times real time", ours, peers)


def _in_mujoco(robot: Robot, with_envpool: bool) -> Iterator[dict[str, Any]]:
    peers: dict[str, Any] = {"Gymnasium Ant-v5": _gymnasium_steps("Ant-v5", ANT_PERIOD_S)}
    if with_envpool:
        peers["EnvPool Ant-v5"] = find_spec("envpool") and _envpool_steps()
    ours = _gymnasium_steps("Quadruped-v0", PERIOD_S, robot=robot, engine="mujoco")
    return _race(f"{robot.name}, MuJoCo: times real time", ours, peers)


def simulation(options: BenchmarkOptions) -> Iterator[dict[str, Any]]:
    for number, name in enumerate(options.robots):
        robot = load_robot(name)
        if defaults.HAS_BULLET:
            yield from _in_bullet(robot, robot_file(name), with_ants=number == 0)
        yield from _in_mujoco(robot, with_envpool=number == 0)
