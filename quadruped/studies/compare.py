"""Running a study into a folder, from where it can be restarted and added to."""

import itertools
import shutil
from collections.abc import Callable
from pathlib import Path

from quadruped.errors import InputError
from quadruped.files import PARTIAL, names_in, write_csv
from quadruped.runs.folder import LOCK, RunFolder
from quadruped.studies.index import (
    INDEX,
    RUNS,
    Result,
    entry_of,
    joined,
    read_index,
    read_study,
    stored_result,
    write_index,
)
from quadruped.studies.plan import Job
from quadruped.studies.pool import map_unordered
from quadruped.studies.worker import run_job


def run_study(
    jobs: list[Job],
    out: Path,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: Callable[[int], None] = lambda finished: None,
    tell: Callable[[str], None] = lambda news: None,
) -> list[Result]:
    """Do the jobs that `out` does not already hold, and return their results. results.csv has earlier ones too."""
    if names_in(out) - {LOCK, PARTIAL + INDEX} and not (out / INDEX).exists():
        raise InputError(f"{out} holds other files, and no study. Choose another --out.")
    with RunFolder.create(out, "").locked():
        entries = _entries(jobs, out, tell)
        write_index(out, entries)
        by_name = {Path(entry["run"]).name: entry for entry in entries}
        remaining = [job for job in jobs if not stored_result(out / RUNS / job.name)]
        done = len(jobs) - len(remaining)
        on_progress(done)
        for finished, (job, outcome) in enumerate(map_unordered(run_job, remaining, workers, cluster, tell), done + 1):
            if isinstance(outcome, BaseException):
                by_name[job.name]["error"] = f"{type(outcome).__name__}: {outcome}"
                tell(f"{job.name} failed: {by_name[job.name]['error']}")
            else:
                _store(out / RUNS / job.name, outcome)
            on_progress(finished)
        write_index(out, entries)
        return write_results(out)[-len(jobs) :]


def write_results(out: Path) -> list[Result]:
    """Bring results.csv up to date with the study's runs, and return their results."""
    results = read_study(out)
    write_csv(out / "results.csv", [{k: v for k, v in result.items() if k != "curve"} for result in results])
    return results


def _entries(jobs: list[Job], out: Path, tell: Callable[[str], None]) -> list[Result]:
    """Those of the folder's finished runs that still hold, and last those of the jobs."""
    earlier = read_index(out) if (out / INDEX).exists() else []
    finished = [entry for entry in earlier if stored_result(out / entry["run"])]
    entries = joined(finished, [entry_of(job) for job in jobs])
    if outdated := {entry["run"] for entry in finished} - {entry["run"] for entry in entries}:
        tell(
            f"{len(outdated)} earlier runs are left out of the results, since their robot, your code or the release "
            "has changed. Their folders stay."
        )
    return entries


def _store(folder: Path, files: dict[str, bytes]) -> None:
    """The run appears whole or not at all. What was left of an earlier one is moved aside."""
    partial = folder.with_name(PARTIAL + folder.name)
    shutil.rmtree(partial, ignore_errors=True)
    for name, content in files.items():
        (partial / name).parent.mkdir(parents=True, exist_ok=True)
        (partial / name).write_bytes(content)
    if folder.exists():
        asides = (folder.with_name(f"{folder.name}.old-{number}") for number in itertools.count(1))
        folder.rename(next(aside for aside in asides if not aside.exists()))
    partial.rename(folder)
