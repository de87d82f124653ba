"""Running a study into a folder, from where it can be restarted."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from quadruped.errors import InputError
from quadruped.files import names_in, write_csv, write_text
from quadruped.runs.folder import LOCK, RunFolder
from quadruped.studies.plan import Job
from quadruped.studies.pool import map_unordered
from quadruped.studies.worker import RESULT, run_job

INDEX = "study.json"

Result = dict[str, Any]


def run_study(
    jobs: list[Job],
    out: Path,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Callable[[int, str], None] = lambda finished, failure: None,
) -> list[Result]:
    """Do the jobs that `out` does not already hold, and write results.csv."""
    if names_in(out) - {LOCK} and not (out / INDEX).exists():
        raise InputError(f"{out} holds other files, and no study. Choose another --out.")
    with RunFolder.create(out, "").locked():
        index = {job.name: _identity(job) for job in jobs}
        write_text(out / INDEX, json.dumps(list(index.values())))
        remaining = [job for job in jobs if not (out / "runs" / job.name / RESULT).exists()]
        done = len(jobs) - len(remaining)
        on_progress(done, "")
        for finished, (job, outcome) in enumerate(map_unordered(run_job, remaining, workers, cluster), done + 1):
            if isinstance(outcome, BaseException):
                index[job.name]["error"] = f"{type(outcome).__name__}: {outcome}"
                on_progress(finished, f"{job.name} failed: {index[job.name]['error']}")
            else:
                _store(out / "runs" / job.name, outcome)
                on_progress(finished, "")
        write_text(out / INDEX, json.dumps(list(index.values())))
        results = read_study(out)
        write_csv(out / "results.csv", [{k: v for k, v in result.items() if k != "curve"} for result in results])
    return results


def _identity(job: Job) -> Result:
    return {
        "agent": job.config.agent_name,
        "robot": job.robot_label,
        "settings": job.variant,
        "seed": job.config.seed,
        "minutes": job.config.total_steps / job.config.steps_per_minute,
        "run": f"runs/{job.name}",
        "error": "",
    }


def _store(folder: Path, files: dict[str, bytes]) -> None:
    """The run appears whole or not at all."""
    partial = folder.with_name(f".partial-{folder.name}")
    shutil.rmtree(partial, ignore_errors=True)
    for name, content in files.items():
        (partial / name).parent.mkdir(parents=True, exist_ok=True)
        (partial / name).write_bytes(content)
    partial.rename(folder)


def read_study(folder: Path) -> list[Result]:
    """A result for each run. One that failed, or has not finished, has an `error` and does not walk."""
    results = []
    try:
        for entry in json.loads((folder / INDEX).read_bytes()):
            path = folder / entry["run"] / RESULT
            missing = {"walks": False, "error": entry["error"] or "not finished"}
            results.append(entry | (json.loads(path.read_bytes()) if path.exists() else missing))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The study in {folder} has a damaged JSON file ({error}). Restore it from a copy.") from None
    return results
