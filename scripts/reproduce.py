"""Make one of the papers' results as a figure and a table."""

from argparse import Namespace

from quadruped.reports.reproduce import reproduce
from quadruped.reports.terminal import print_table
from quadruped.scripts.main import main_of


def run(options: Namespace) -> None:
    given = {name: getattr(options, name) for name in ("seeds", "first_seed", "minutes")}
    plan = {name: value for name, value in given.items() if value is not None}
    print_table(reproduce(options.name, options.out, plan, options.engine, options.workers))
    print(f"Wrote {options.out / options.name}.png and {options.out / options.name}.csv")


if __name__ == "__main__":
    main_of("reproduce")
