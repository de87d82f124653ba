"""Robot time and clock time until crawler walks, for our agents and for SAC and PPO."""

import math
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from quadruped.api import train
from quadruped.benchmark.measure import ROUNDS, BenchmarkOptions, command_line, row
from quadruped.runs.config import EARLIEST_SNAPSHOT_MINUTES
from quadruped.runs.folder import RunFolder
from quadruped.runs.gait_test import TRIALS
from quadruped.runs.progress import Progress
from quadruped.settings import parse_pairs
from quadruped.studies.pool import map_unordered

FIRST_SEED = 3000  # none from here on was used for tuning
MAX_MINUTES = 200
FIGURES = ("robot minutes to walk", "clock s to walk", "clock s of that whole command")


class Learner(NamedTuple):
    agent: str
    settings: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join((self.agent, *self.settings))


PLANNER, ACTOR_CRITIC = Learner("planner"), Learner("actor-critic")
OURS = (PLANNER, ACTOR_CRITIC, Learner("actor-critic", ("agent.mirror=false",)))
PEERS = (Learner("sac"), Learner("ppo"))


class WalksError(Exception):
    """Ends a run at its first snapshot that walks, and holds that snapshot's minutes."""


def _stop_if_walking(progress: Progress) -> None:
    if progress.rows[-1].get("test_walks"):
        raise WalksError(progress.rows[-1]["minutes"])


def _minutes_to_walk(job: tuple[Learner, int]) -> float:
    (agent, pairs), seed = job
    tested = {"curve_trials": TRIALS, "first_snapshot_minutes": EARLIEST_SNAPSHOT_MINUTES}
    with tempfile.TemporaryDirectory() as out:
        try:
            train(
                agent=agent,
                seed=seed,
                minutes=MAX_MINUTES,
                out=out,
                settings=tested | parse_pairs(list(pairs)),
                on_start=lambda trainer: setattr(trainer, "on_row", _stop_if_walking),
            )
        except WalksError as walks:
            return float(walks.args[0])
    return math.inf


def _time_command(scratch: Path, learner: Learner, seed: int, minutes: float) -> tuple[float, float, bool]:
    """Seconds from a user's command until its policy is saved, and until it ends; and whether it says it walks."""
    run = RunFolder(scratch / "run")
    options = [word for pair in learner.settings for word in ("--set", pair)]
    line = command_line("train", "--agent", learner.agent, "--seed", seed, "--minutes", minutes, "--out", run.path)
    started = time.time()
    printed = subprocess.run(line + options, capture_output=True, text=True, check=True).stdout
    result = run.state.stat().st_mtime - started, time.time() - started, "It walks" in printed
    shutil.rmtree(run.path)
    return result


def learning(options: BenchmarkOptions) -> Iterator[dict[str, Any]]:
    """First finds the budget at which each seed walks. Then times a plain command with that budget, one at a time."""
    peers = PEERS if find_spec("stable_baselines3") else ()
    jobs = [(learner, FIRST_SEED + n) for n in range(options.seeds) for learner in (*OURS, *peers)]
    budgets = dict(map_unordered(_minutes_to_walk, jobs))
    results: dict[Learner, list[tuple[float, float, float]]] = {learner: [] for learner, _ in jobs}
    for learner, seed in jobs:
        minutes, saved_s, ended_s = budgets[learner, seed], math.inf, math.inf
        if isinstance(minutes, BaseException):
            raise minutes
        if math.isfinite(minutes):
            saved_s, ended_s, walks = _time_command(options.scratch, learner, seed, minutes)
            if not walks:
                raise RuntimeError(f"{learner} walked at {minutes:g} minutes with seed {seed}, but not a second time")
        results[learner].append((minutes, saved_s, ended_s))
    medians = {learner: np.median(figures, axis=0).tolist() for learner, figures in results.items()}
    for index, what in enumerate(FIGURES):
        for learner in OURS:
            for peer in peers:
                yield row(f"{learner}: {what}", medians[learner][index], str(peer), medians[peer][index])
            if not peers:
                yield row(f"{learner}: {what}", medians[learner][index], "sac, ppo (not installed)")
    planner_s = float(np.median([_time_command(options.scratch, PLANNER, FIRST_SEED + n, 2)[1] for n in range(ROUNDS)]))
    yield row("planner, whole 2-minute command: s", planner_s, "actor-critic's, to a walk", medians[ACTOR_CRITIC][2])
