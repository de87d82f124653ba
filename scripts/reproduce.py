"""Make one of the papers' results as a figure and a table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from quadruped.scripts.main import main_of
from quadruped.scripts.options import ENGINES, add_seeds_and_workers


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", choices=("gaits", "state-merging", "ablations"))
    parser.add_argument(
        "--out", type=Path, default=Path("runs/reproduce"), metavar="DIR", help="default: runs/reproduce"
    )
    parser.add_argument("--minutes", type=float, metavar="M", help="robot time for each run (default: the paper's)")
    parser.add_argument("--engine", choices=ENGINES, default="bullet", help="default: bullet")
    add_seeds_and_workers(parser)


def run(options: Namespace) -> None:
    from quadruped.studies.reproduce import reproduce
    from quadruped.views.terminal import print_table

    given = {name: getattr(options, name) for name in ("seeds", "first_seed", "minutes")}
    plan = {name: value for name, value in given.items() if value is not None}
    print_table(reproduce(options.name, options.out, plan, options.engine, options.workers))
    print(f"Wrote {options.out / options.name}.png and {options.out / options.name}.csv")


if __name__ == "__main__":
    main_of("reproduce")
