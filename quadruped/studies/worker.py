"""One run of a study, done wherever a worker is and sent back as bytes."""

import functools
import json
import tempfile
from pathlib import Path
from typing import Any

from quadruped.errors import InputError
from quadruped.runs.folder import LOCK
from quadruped.runs.loop import Trainer
from quadruped.runs.problems import RobotProblem, reward_function
from quadruped.studies.own_code import code_digest
from quadruped.studies.plan import Job
from quadruped.tasks.verdict import GaitResult

RESULT = "result.json"
CURVE = ("speed_m_s", "walks", "mean_return")

# A cluster's worker outlives a study, and keeps the code that it first imported.
_imported_version = functools.cache(code_digest)


def run_job(job: Job) -> dict[str, bytes]:
    """The run's files, by their paths in its folder."""
    for name in job.config.code_names().values():
        if _imported_version(name) != job.versions[name]:
            raise InputError(f"a worker has another version of {name}. Give it yours, and start it anew.")
    problem = RobotProblem(job.config, job.robot, reward_function(job.config.reward))
    with tempfile.TemporaryDirectory() as scratch, Trainer(job.config, problem, threads=1) as trainer:
        folder = Path(scratch)
        trainer.begin(folder)
        trainer.run()
        (folder / RESULT).write_text(json.dumps(_result(trainer)))
        files = (path for path in folder.rglob("*") if path.is_file() and path.name != LOCK)
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _result(trainer: Trainer) -> dict[str, Any]:
    """The final gait test, and the curve of earlier ones."""
    config = trainer.config
    steps = trainer.progress.steps
    clock_s = trainer.folder.read_clock_s()
    gait = trainer.final_test()
    assert isinstance(gait, GaitResult)
    tests = {
        int(row["steps"]): (row["test_speed_m_s"], bool(row["test_walks"]), row["test_mean_return"])
        for row in trainer.progress.rows
        if "test_walks" in row
    }
    tests[steps] = (gait.speed_m_s, gait.walks, gait.mean_return)
    curve = [
        {"minutes": at / config.steps_per_minute, "clock_s": clock_s[at], **dict(zip(CURVE, figures))}
        for at, figures in tests.items()
    ]
    first_walk = next((point for point in curve if point["walks"]), {})
    return vars(gait) | {
        "faults": "; ".join(gait.faults),
        "endings": ", ".join(f"{count} {name}" for name, count in gait.endings.items()),
        "reward": config.reward or "",
        "task": config.env.task if config.env.has_own_task else "",
        "minutes_to_walk": first_walk.get("minutes"),
        "clock_s_to_walk": first_walk.get("clock_s"),
        "clock_s": clock_s[steps],
        "curve": curve,
    }
