"""Write a run's gait as C with an Arduino sketch, as plain Python, or as a CSV of poses."""

from argparse import Namespace

from quadruped.export.files import export
from quadruped.reports.verdict import verdict
from quadruped.scripts.main import main_of
from quadruped.scripts.options import load_run


def run(options: Namespace) -> None:
    written, open_loop = export(load_run(options), options.format, options.out, options.open_loop)
    print(f"Wrote {' and '.join(map(str, written))}")
    print(f"Played open loop in the simulator: {verdict(open_loop)}")


if __name__ == "__main__":
    main_of("export")
