"""Give a run's gait the gait test."""

import json
from argparse import Namespace
from typing import Any

from quadruped.errors import InputError
from quadruped.reports.terminal import print_table
from quadruped.reports.verdict import obedience, run_verdict
from quadruped.runs.course_test import course_table
from quadruped.runs.stress import stress_start, stress_table
from quadruped.scripts.main import main_of
from quadruped.scripts.options import conditions, load_run


def run(options: Namespace) -> None:
    if options.drive and options.stress:
        raise InputError("The stress test is of going forward. Leave out --drive.")
    tested = load_run(options)
    changes = conditions(tested, options)
    result = tested.evaluate(drive=options.drive, **changes)
    if not options.json:
        print(obedience(result, options.drive) if options.drive else run_verdict(tested, result), flush=True)
    figures = {name: None if value != value else value for name, value in vars(result).items()}  # JSON has no NaN
    if limits := figures.pop("limits", None):
        figures["limits"] = limits._asdict()
    if options.course:
        figures["course"] = course = tested.course_test(options.drive, progress=True, **changes)
        if not options.json:
            print_table(course_table(course, result.leg_length_m))
    if options.stress:
        figures |= tested.stress_test(progress=True, **changes)
        if not options.json:
            _print_stress(figures)
    if options.json:
        print(json.dumps(figures))


def _print_stress(stress: dict[str, Any]) -> None:
    print("What stops it first:", *(f"- {line}" for line in stress["advice"]), sep="\n")
    print(f"It walks in {stress['random_worlds_walked']} of {stress['random_worlds']} random worlds.")
    print(stress_start(stress))
    print_table(stress_table(stress))


if __name__ == "__main__":
    main_of("evaluate")
