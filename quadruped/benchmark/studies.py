"""How `compare` scales with cores and with runs."""

import time
from collections.abc import Iterator
from typing import Any

from quadruped.agents.protocol import Transition
from quadruped.agents.registry import make_agent
from quadruped.benchmark.measure import Cost, Options, cost_of, row
from quadruped.env import QuadrupedEnv
from quadruped.runs.environments import task_of
from quadruped.runs.gait_test import gait_test
from quadruped.studies.pool import map_unordered

SCALING_RUNS, SCALING_MINUTES = 10, 30
BARE_RUNS = 40
WORKERS = 2


def _bare_run_s(_: int) -> float:
    """A minute's training and a gait test with nothing around them, for the median of several."""
    seconds = []
    with QuadrupedEnv() as env:
        for seed in range(BARE_RUNS // WORKERS):
            started = time.perf_counter()
            agent, observation = make_agent("actor-critic", task_of(env), seed, {}), env.reset(seed=seed)[0]
            for _ in range(round(60 / env.period_s)):
                action = agent.act(observation)
                after, reward, fell, timed_out, info = env.step(action)
                agent.learn(Transition(observation, action, reward, after, fell, timed_out, info))
                observation = env.reset()[0] if fell or timed_out else after
            gait_test(env, agent.policy())
            seconds.append(time.perf_counter() - started)
    return sorted(seconds)[len(seconds) // 2]


def studies(options: Options) -> Iterator[dict[str, Any]]:
    def compare(seeds: int, minutes: float, workers: int) -> Cost:
        out = options.scratch / f"study-{seeds}-{minutes}-{workers}"
        return cost_of("compare", "--seeds", seeds, "--minutes", minutes, "--workers", workers, "--out", out)

    small = compare(10, 1, WORKERS)
    one, two = (compare(SCALING_RUNS, SCALING_MINUTES, workers).clock_s for workers in (1, WORKERS))
    yield row(f"compare, {SCALING_RUNS} runs of {SCALING_MINUTES} minutes, two cores: s", two, "one core", one)
    # Timed with both cores busy, as they are in the study.
    bare_s = sum(s for _, s in map_unordered(_bare_run_s, range(WORKERS), WORKERS) if isinstance(s, float)) / WORKERS
    large = compare(options.study_runs, 1, WORKERS)
    what = f"compare, {options.study_runs} one-minute runs"
    yield row(f"{what}: s", large.clock_s, "training and gait tests alone", bare_s * options.study_runs / WORKERS)
    yield row(f"{what}: peak MB", large.peak_mb, "10 runs", small.peak_mb)
