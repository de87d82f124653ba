"""Measure speed and memory beside the peers. All of it takes about half an hour."""

import json
import tempfile
from argparse import Namespace
from pathlib import Path

from quadruped.benchmark.commands import commands, learners, recording
from quadruped.benchmark.learning import learning
from quadruped.benchmark.measure import BenchmarkOptions
from quadruped.benchmark.ppo import ppo
from quadruped.benchmark.simulation import simulation
from quadruped.benchmark.stepping import stepping
from quadruped.benchmark.studies import studies
from quadruped.benchmark.terrain import terrain
from quadruped.errors import unknown
from quadruped.reports.terminal import print_table
from quadruped.robot_files.load import BUNDLED
from quadruped.scripts.main import main_of

PARTS = {
    "simulation": simulation,
    "stepping": stepping,
    "terrain": terrain,
    "commands": commands,
    "learners": learners,
    "recording": recording,
    "learning": learning,
    "ppo": ppo,
    "studies": studies,
}


def run(options: Namespace) -> None:
    tables = {}
    parts = [part.strip() for part in options.only.split(",")]
    for part in set(parts) - set(PARTS):
        raise unknown("part", part, PARTS)
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            chosen = BenchmarkOptions(options.robot or list(BUNDLED), options.seeds, options.study_runs, Path(scratch))
            tables[part] = list(PARTS[part](chosen))
        if not options.json:
            print_table(tables[part])
    if options.json:
        print(json.dumps(tables).replace("Infinity", "null"))


if __name__ == "__main__":
    main_of("benchmark")
