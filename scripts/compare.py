"""Run agents x robots x settings x seeds on all cores. Run it again to go on after a stop."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from quadruped.scripts.main import FAILED, main_of
from quadruped.scripts.options import ENGINES, add_seeds_and_workers, add_set


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--agents", metavar="A,B", help="default: actor-critic")
    parser.add_argument("--robots", "--robot", metavar="A,B", help="names or files (default: crawler)")
    parser.add_argument("--minutes", type=float, metavar="M", help="robot time for each run (default: 80)")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--engine", choices=ENGINES, help="default: bullet")
    parser.add_argument("--config", type=Path, metavar="FILE.toml", help="the study, which the other options override")
    add_set(parser, "world.randomize=true")
    parser.add_argument("--vary", action="append", default=[], metavar="KEY=A,B", help="a setting, and values to try")
    add_seeds_and_workers(parser)
    parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler, such as tcp://127.0.0.1:8786")


def run(options: Namespace) -> None:
    from quadruped.studies.plan import plan
    from quadruped.studies.statistics import summary_rows
    from quadruped.studies.study import read_plan
    from quadruped.views.terminal import print_table, run_study_shown

    flags = {name: getattr(options, name) for name in ("agents", "robots", "seeds", "first_seed", "minutes")}
    fixed = options.set + [f"env.engine={options.engine}"] * bool(options.engine)
    study = read_plan(options.config, flags, fixed, options.vary)
    jobs = plan(study, options.config.parent if options.config and not options.robots else Path())
    results = run_study_shown(jobs, options.out, options.workers, options.cluster)
    print_table(summary_rows(results))

    from quadruped.views.report import write_report

    write_report([options.out], options.out / "report.html", study.agents)
    print(f"Wrote {options.out / 'results.csv'} and {options.out / 'report.html'}")
    if failed := sum(bool(result["error"]) for result in results):
        print(f"{failed} of {len(results)} runs failed. The same command tries them again.", file=sys.stderr)
        sys.exit(FAILED)


if __name__ == "__main__":
    main_of("compare")
