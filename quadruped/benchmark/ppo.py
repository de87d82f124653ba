"""Steps a second of ppo's training on a level floor, beside Stable-Baselines3's own PPO on Gymnasium's ant."""

import statistics
import time
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from quadruped.benchmark.measure import BenchmarkOptions, cost_of, row
from quadruped.runs.folder import RunFolder

STEPS = 300_000
ANT_STEPS = 10_240
ROUNDS = 3
PEER = "Stable-Baselines3's PPO on Ant-v5"


def _ant_rate() -> float:
    from stable_baselines3 import PPO

    model = PPO("MlpPolicy", "Ant-v5", seed=0, device="cpu")
    started = time.perf_counter()
    model.learn(ANT_STEPS)
    return ANT_STEPS / (time.perf_counter() - started)


def ppo(options: BenchmarkOptions) -> Iterator[dict[str, Any]]:
    """Both include their updates, and neither its start-up. Ours is timed from its first row on."""
    if not find_spec("stable_baselines3"):
        yield row("ppo: steps a second", None, f"{PEER} (not installed)")
        return
    for number, robot in enumerate(options.robots):
        rates, ant_rates = [], []
        for round_ in range(ROUNDS):
            run = RunFolder(options.scratch / f"{number}-{round_}")
            command = ("train", "--agent", "ppo", "--set", "env.task=drive", "--robot", robot, "--steps", STEPS)
            cost = cost_of(*command, "--out", run.path)
            _, (first_steps, first_s), *_, (steps, clock_s) = run.read_clock_s().items()
            rates.append((steps - first_steps) / (clock_s - first_s))
            ant_rates.append(_ant_rate())
        name = f"ppo on {run.read_robot().name}"
        ours, theirs = statistics.median(rates), statistics.median(ant_rates)
        yield row(f"{name}: steps a second", ours, PEER, theirs, more_is_better=True)
        yield row(f"{name}: peak MB", cost.peak_mb)
