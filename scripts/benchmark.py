"""Measure speed and memory beside the peers. All of it takes about half an hour."""

import json
import pkgutil
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from quadruped.errors import unknown
from quadruped.scripts.main import main_of
from quadruped.scripts.options import positive

PARTS = {
    "simulation": "simulation:simulation",
    "commands": "commands:commands",
    "learners": "commands:learners",
    "recording": "commands:recording",
    "learning": "learning:learning",
    "studies": "studies:studies",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--only", default=",".join(PARTS), metavar="A,B", help=f"some of: {', '.join(PARTS)}")
    parser.add_argument(
        "--robot", action="append", metavar="NAME|FILE", help="to simulate and inspect; may be repeated"
    )
    parser.add_argument("--seeds", type=positive, default=10, metavar="N", help="for the time to walk (default: 10)")
    parser.add_argument("--study-runs", type=positive, default=1000, metavar="N", help="default: 1000")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: Namespace) -> None:
    from quadruped.benchmark.measure import Options
    from quadruped.robot.load import BUNDLED
    from quadruped.views.terminal import print_table

    tables = {}
    parts = [part.strip() for part in options.only.split(",")]
    for part in set(parts) - set(PARTS):
        raise unknown("part", part, PARTS)
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            measure = pkgutil.resolve_name(f"quadruped.benchmark.{PARTS[part]}")
            tables[part] = list(
                measure(Options(options.robot or list(BUNDLED), options.seeds, options.study_runs, Path(scratch)))
            )
        if not options.json:
            print_table(tables[part])
    if options.json:
        print(json.dumps(tables).replace("Infinity", "null"))


if __name__ == "__main__":
    main_of("benchmark")
