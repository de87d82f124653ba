"""Timing on a noisy machine: contenders take turns, and the median of each counts."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

ROUNDS = 5


@dataclass(frozen=True)
class BenchmarkOptions:
    robots: list[str]
    seeds: int
    study_runs: int
    scratch: Path


def row(
    what: str, ours: float | None, peer: str = "", theirs: float | None = None, more_is_better: bool = False
) -> dict[str, Any]:
    lead = (ours / theirs if more_is_better else theirs / ours) if ours and theirs else None
    return {"figure": what, "ours": ours, "peer": peer, "theirs": theirs, "times better": lead}


def median_seconds(
    contenders: Mapping[str, Callable[[], object]], rounds: int = ROUNDS, clock: Callable[[], float] = time.perf_counter
) -> dict[str, float]:
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            started = clock()
            work()
            seconds[name].append(clock() - started)
    return {name: statistics.median(times) for name, times in seconds.items()}


def command_line(*arguments: object, module: str = "quadruped") -> list[str]:
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


class Cost(NamedTuple):
    clock_s: float
    physics_s: float
    peak_mb: float | None
    child_peak_mb: float | None  # of the largest process that it started


def cost_of(*arguments: object, environment: Mapping[str, str] | None = None) -> Cost:
    """What a whole command costs, from the start of its process."""
    started = time.perf_counter()
    line = command_line(*arguments, module="quadruped.benchmark.metered")
    if sys.platform != "win32":  # a process starts with its parent's peak memory, so a small shell stands in between
        line = ["sh", "-c", '"$@"; exit $?', "sh", *line]
    done = subprocess.run(line, capture_output=True, text=True, env=environment, check=False)
    clock_s = time.perf_counter() - started
    if done.returncode:
        raise OSError(f"quadruped {arguments[0]} failed: {done.stderr.strip()}")
    return Cost(clock_s, *json.loads(done.stdout.splitlines()[-1]))
