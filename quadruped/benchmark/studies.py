"""How `compare` scales with cores and with runs."""

import os
import shutil
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from quadruped.agents.registry import make_agent
from quadruped.benchmark.bare import train_bare
from quadruped.benchmark.measure import BenchmarkOptions, Cost, cost_of, row
from quadruped.env import QuadrupedEnv
from quadruped.runs.gait_test import gait_test
from quadruped.studies.pool import map_unordered

SCALING_RUNS, SCALING_MINUTES, SCALING_ROUNDS = 10, 20, 3
BARE_SHARE = 0.1  # of the large study's runs, before it and again after
WORKERS = 2


@contextmanager
def _on_cores(count: int) -> Iterator[None]:
    """Confine this process and its children, where the system can. Otherwise `--workers` alone limits them."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _bare_run_s(runs: int) -> float:
    """The mean time of a minute's training and a gait test, with nothing around them."""
    laps = []
    with QuadrupedEnv() as env:
        for seed in range(1 + runs):
            started = time.perf_counter()
            agent = make_agent("actor-critic", env.task_spec, seed, {})
            train_bare(agent, env, round(60 / env.period_s), seed)
            gait_test(env, agent.policy())
            laps.append(time.perf_counter() - started)
    return statistics.mean(laps[1:])  # the first loads numba


def _bare_runs_s(runs: int) -> list[float]:
    """One figure for each worker. All are busy at once, as they are in a study."""
    seconds = []
    for _, result in map_unordered(_bare_run_s, [max(1, runs // WORKERS)] * WORKERS, WORKERS):
        if isinstance(result, BaseException):
            raise result
        seconds.append(result)
    return seconds


def studies(options: BenchmarkOptions) -> Iterator[dict[str, Any]]:
    def compare(seeds: int, minutes: float, workers: int) -> Cost:
        out = options.scratch / "study"
        with _on_cores(workers):
            cost = cost_of("compare", "--seeds", seeds, "--minutes", minutes, "--workers", workers, "--out", out)
        shutil.rmtree(out)
        return cost

    small = compare(10, 1, WORKERS)
    rounds = [[compare(SCALING_RUNS, SCALING_MINUTES, n).clock_s for n in (1, WORKERS)] for _ in range(SCALING_ROUNDS)]
    one, two = map(statistics.median, zip(*rounds))
    yield row(f"compare, {SCALING_RUNS} runs of {SCALING_MINUTES} minutes, two cores: s", two, "one core", one)
    bare_runs = round(BARE_SHARE * options.study_runs)
    before, large, after = _bare_runs_s(bare_runs), compare(options.study_runs, 1, WORKERS), _bare_runs_s(bare_runs)
    what, bare_s = f"compare, {options.study_runs} one-minute runs", statistics.mean(before + after)
    yield row(f"{what}: s", large.clock_s, "training and gait tests alone", bare_s * options.study_runs / WORKERS)
    yield row(f"{what}: peak MB", large.peak_mb, "10 runs", small.peak_mb)
    yield row(f"{what}: peak MB of a worker or encoder", large.child_peak_mb, "10 runs", small.child_peak_mb)
