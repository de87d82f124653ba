"""Give a run's gait the gait test."""

import json
from argparse import ArgumentParser, Namespace

from quadruped.scripts.main import main_of
from quadruped.scripts.options import add_conditions, add_run, conditions, load_run


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_conditions(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: Namespace) -> None:
    from quadruped.views.terminal import verdict

    result = load_run(options).evaluate(**conditions(options))
    print(json.dumps(vars(result)) if options.json else verdict(result))


if __name__ == "__main__":
    main_of("evaluate")
