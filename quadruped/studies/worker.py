"""One run of a study, done wherever a worker is and sent back as bytes."""

import functools
import json
import tempfile
from pathlib import Path
from typing import Any

from quadruped.errors import InputError
from quadruped.runs.folder import LOCK
from quadruped.runs.loop import Trainer
from quadruped.runs.subjects import RobotSubject, reward_function
from quadruped.runs.training import opened_stage, train_config
from quadruped.studies.own_code import code_digest
from quadruped.studies.plan import Job
from quadruped.tasks.verdict import Gait

RESULT = "result.json"

# A cluster's worker outlives a study, and keeps the code that it first imported.
_imported_version = functools.cache(code_digest)


def run_job(job: Job) -> dict[str, bytes]:
    """The run's files, by their paths in its folder."""
    for name in job.config.code_names().values():
        if _imported_version(name) != job.versions[name]:
            raise InputError(f"a worker has another version of {name}. Give it yours, and start it anew.")
    subject = RobotSubject(job.config, job.robot, reward_function(job.config.reward))
    with tempfile.TemporaryDirectory() as scratch, opened_stage(subject) as stage:
        folder = Path(scratch)
        trainer = train_config(job.config, stage, folder)
        (folder / RESULT).write_text(json.dumps(_result(trainer)))
        files = (path for path in folder.rglob("*") if path.is_file() and path.name != LOCK)
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _result(trainer: Trainer) -> dict[str, Any]:
    """The final gait test, and the curve of earlier ones."""
    config = trainer.config
    steps = trainer.progress.steps
    clock_s = trainer.folder.read_clock_s()
    gait = trainer.final_test()
    assert isinstance(gait, Gait)
    tests = {
        int(row["steps"]): (row["test_speed_m_s"], bool(row["test_walks"]))
        for row in trainer.progress.rows
        if "test_walks" in row
    }
    tests[steps] = (gait.speed_m_s, gait.walks)
    curve = [
        {"minutes": at / config.steps_per_minute, "clock_s": clock_s[at], "speed_m_s": speed_m_s, "walks": walks}
        for at, (speed_m_s, walks) in tests.items()
    ]
    first_walk = next((point for point in curve if point["walks"]), {})
    return vars(gait) | {
        "faults": "; ".join(gait.faults),
        "reward": config.reward or "",
        "minutes_to_walk": first_walk.get("minutes"),
        "clock_s_to_walk": first_walk.get("clock_s"),
        "clock_s": clock_s[steps],
        "curve": curve,
    }
