"""Run agents x robots x settings x seeds on all cores. Run it again to go on after a stop."""

import functools
import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from quadruped.api import load
from quadruped.bars import counting
from quadruped.errors import InputError
from quadruped.reports.page import REPORT, write_page
from quadruped.reports.progress import run_study_shown
from quadruped.reports.terminal import print_table
from quadruped.runs.course_test import FIGURES
from quadruped.scripts.main import FAILED, main_of
from quadruped.studies.compare import write_results
from quadruped.studies.index import read_study
from quadruped.studies.plan import plan
from quadruped.studies.pool import map_unordered
from quadruped.studies.statistics import Result, finished, summary_rows
from quadruped.studies.study import read_plan


def run(options: Namespace) -> None:
    if options.cluster and options.workers:
        raise InputError("A cluster has its own workers. Leave out --workers.")
    flags = {name: getattr(options, name) for name in ("agents", "robots", "seeds", "first_seed", "minutes")}
    fixed = options.set + [f"env.{name}={value}" for name in ("engine", "task") if (value := getattr(options, name))]
    study = read_plan(options.config, flags | {"course": options.course or None}, fixed, options.vary)
    jobs = plan(study, options.config.parent if options.config and not options.robots else Path())
    results = run_study_shown(jobs, options.out, options.workers, options.cluster)
    if study.course:
        _take_over_course(results, options.out, options.workers)
    print_table(summary_rows(read_study(options.out)))

    write_page(options.out / REPORT, studies=[options.out], trusted=[name for job in jobs for name in job.versions])
    print(f"Wrote {options.out / 'results.csv'} and {options.out / REPORT}")
    if failed := sum(bool(result["error"]) for result in results):
        print(f"{failed} of {len(results)} runs failed. The same command tries them again.", file=sys.stderr)
        sys.exit(FAILED)


def _take_over_course(results: Iterable[Result], out: Path, workers: int | None) -> None:
    """Those of the runs that have not been, each on one core of this machine."""
    due = [result for result in finished(results) if FIGURES["step"] not in result]
    with counting("runs taken over the course") as show:
        for done, (_, outcome) in enumerate(map_unordered(functools.partial(_test_course, out), due, workers), 1):
            if isinstance(outcome, BaseException):
                raise outcome
            show(done, len(due))
    write_results(out)


def _test_course(out: Path, result: Result) -> None:
    load(out / result["run"], result["agent"], task=result.get("task") or None).course_test(workers=1)


if __name__ == "__main__":
    main_of("compare")
