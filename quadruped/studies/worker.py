"""One run of a study, done wherever a worker is and sent back as bytes."""

import json
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from quadruped.runs.environments import Env, score, training_envs
from quadruped.runs.folder import LOCK
from quadruped.runs.gait_test import TRIALS, Gait
from quadruped.runs.loop import Trainer
from quadruped.runs.training import train_config
from quadruped.studies.plan import Job

RESULT = "result.json"


class _LastEnvs(threading.local):
    """Kept for the next job, since a reset leaves nothing of the last run, and is quicker than a new engine."""

    def __init__(self) -> None:
        self._id, self._open = "", ExitStack()

    def of(self, job: Job) -> tuple[Env, Env]:
        if job.envs_id != self._id:
            self._id = ""
            self._open.close()
            self._envs = self._open.enter_context(training_envs(job.config, job.robot))
            self._id = job.envs_id
        return self._envs


_last_envs = _LastEnvs()


def run_job(job: Job) -> dict[str, bytes]:
    """The run's files, by their paths in its folder."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        trainer = train_config(job.config, job.robot, _last_envs.of(job), folder)
        (folder / RESULT).write_text(json.dumps(_result(trainer)))
        files = (path for path in folder.rglob("*") if path.is_file() and path.name != LOCK)
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _result(trainer: Trainer) -> dict[str, Any]:
    """The final gait test, and the curve of earlier ones."""
    config, steps, clock_s = trainer.config, trainer.progress.steps, trainer.folder.read_clock_s()
    tests = {
        int(row["steps"]): {name: row[f"test_{name}"] for name in Gait.__annotations__}
        for row in trainer.progress.rows
        if "test_walks" in row
    }
    if steps not in tests or config.curve_trials != TRIALS:
        tests[steps] = score(trainer.test_env, trainer.agent.policy(), TRIALS)
    curve = [
        {
            "minutes": at / config.steps_per_minute,
            "clock_s": clock_s[at],
            "speed_m_s": test["speed_m_s"],
            "walks": bool(test["walks"]),
        }
        for at, test in tests.items()
    ]
    first_walk = next((point for point in curve if point["walks"]), {})
    return {name: kind(tests[steps][name]) for name, kind in Gait.__annotations__.items()} | {
        "minutes_to_walk": first_walk.get("minutes"),
        "clock_s_to_walk": first_walk.get("clock_s"),
        "clock_s": clock_s[steps],
        "curve": curve,
    }
