"""Give a run's gait the gait test."""

import json
from argparse import ArgumentParser, Namespace

from quadruped.scripts.main import main_of
from quadruped.scripts.options import add_conditions, add_run, conditions, load_run


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_conditions(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--stress", action="store_true", help="also find where it stops walking")


def run(options: Namespace) -> None:
    from quadruped.agents.kernels import start_in_python
    from quadruped.runs.stress import stress_table, stress_test
    from quadruped.views.terminal import print_table, verdict

    start_in_python()
    tested, changes = load_run(options), conditions(options)
    result = tested.evaluate(**changes)
    if not options.json:
        print(verdict(result), flush=True)
    stress = stress_test(tested, **changes) if options.stress else {}
    if options.json:
        print(json.dumps(vars(result) | stress))
    elif stress:
        print_table(stress_table(stress))
        print(f"It walks in {stress['random_worlds_walked']} of {stress['random_worlds']} random worlds.")


if __name__ == "__main__":
    main_of("evaluate")
