"""One run of a study, done wherever a worker is and sent back as bytes."""

import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from quadruped.runs.folder import LOCK
from quadruped.runs.gait_test import TRIALS, Gait
from quadruped.runs.run import Run
from quadruped.runs.training import train_config
from quadruped.studies.plan import Job

RESULT = "result.json"


def run_job(job: Job) -> dict[str, bytes]:
    """The run's files, by their paths in its folder."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run = train_config(job.config, job.robot, folder)
        (folder / RESULT).write_text(json.dumps(_result(run)))
        files = (path for path in folder.rglob("*") if path.is_file() and path.name != LOCK)
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _result(run: Run) -> dict[str, Any]:
    """The final gait test, and the curve of earlier ones."""
    clock_s = run.folder.read_clock_s()
    tested = [row for row in run.progress if row.get("test_walks") in (0, 1)]
    if tested and tested[-1]["steps"] == run.steps and run.config.curve_trials == TRIALS:
        last = tested.pop()
        gait = {name: kind(last[f"test_{name}"]) for name, kind in Gait.__annotations__.items()}
    else:
        gait = asdict(run.evaluate())
    points = [
        (row["steps"], row["test_speed_m_s"], bool(row["test_walks"])) for row in tested if row["steps"] < run.steps
    ]
    curve = [
        {
            "minutes": steps / run.config.steps_per_minute,
            "clock_s": clock_s[int(steps)],
            "speed_m_s": speed,
            "walks": walks,
        }
        for steps, speed, walks in [*points, (run.steps, gait["speed_m_s"], gait["walks"])]
    ]
    first_walk = next((point for point in curve if point["walks"]), {})
    return gait | {
        "minutes_to_walk": first_walk.get("minutes"),
        "clock_s_to_walk": first_walk.get("clock_s"),
        "clock_s": clock_s[run.steps],
        "curve": curve,
    }
