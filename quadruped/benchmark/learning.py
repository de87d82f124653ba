"""Robot time and clock time until crawler walks, for our agents and for SAC and PPO."""

import math
import statistics
import subprocess
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from quadruped.benchmark.measure import Options, command_line, cost_of, row
from quadruped.runs.gait_test import TRIALS
from quadruped.runs.run import load

OURS, PEERS = ("actor-critic", "planner"), ("sac", "ppo")
FIRST_SEED = 1000  # none from here on was used for tuning
MAX_MINUTES = 200
POLL_S = 1.0


def _first_walk(agent: str, seed: int, out: Path) -> tuple[float, float]:
    """Robot minutes, and seconds from the command's start less its gait tests. Infinite if it never walks."""
    arguments = [
        "--agent",
        agent,
        "--seed",
        seed,
        "--minutes",
        MAX_MINUTES,
        "--set",
        f"curve_trials={TRIALS}",
        "--out",
        out,
    ]
    launched = time.time()
    with subprocess.Popen(
        command_line("train", *arguments), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        assert process.stdout is not None
        process.stdout.readline()  # it announces the run just before the first step
        start_up_s = time.time() - launched
        while True:
            has_ended = process.poll() is not None
            run = load(out)
            if walk := next((line for line in run.progress if line.get("test_walks") == 1), None):
                process.terminate()
                process.wait()
                return walk["minutes"], start_up_s + run.folder.read_clock_s()[int(walk["steps"])]
            if has_ended:
                return math.inf, math.inf
            time.sleep(POLL_S)


def learning(options: Options) -> Iterator[dict[str, Any]]:
    peers = PEERS if find_spec("stable_baselines3") else ()
    for agent in OURS:  # numba's cache is warm on every run but the first ever
        cost_of("train", "--agent", agent, "--minutes", 2, "--out", options.scratch / f"warm-{agent}")
    walks: dict[str, list[tuple[float, float]]] = {agent: [] for agent in (*OURS, *peers)}
    for seed in range(FIRST_SEED, FIRST_SEED + options.seeds):
        for agent, results in walks.items():
            results.append(_first_walk(agent, seed, options.scratch / f"{agent}-{seed}"))
    medians = {agent: [statistics.median(values) for values in zip(*results)] for agent, results in walks.items()}
    for index, what in enumerate(("robot minutes to walk", "clock s to walk")):
        for agent in OURS:
            for peer in peers:
                yield row(f"{agent}: {what}", medians[agent][index], peer, medians[peer][index])
            if not peers:
                yield row(f"{agent}: {what}", medians[agent][index], "sac, ppo (not installed)")
    if math.isfinite(minutes := medians["actor-critic"][0]):
        budgets = {"planner": 2, "actor-critic": minutes}
        seconds: dict[str, list[float]] = {agent: [] for agent in budgets}
        for turn in range(5):
            for agent, budget in budgets.items():
                out = options.scratch / f"whole-{agent}-{turn}"
                seconds[agent].append(cost_of("train", "--agent", agent, "--minutes", budget, "--out", out).clock_s)
        ours, theirs = map(statistics.median, seconds.values())
        yield row("planner, whole 2-minute command: s", ours, f"actor-critic, {minutes:g} minutes", theirs)
