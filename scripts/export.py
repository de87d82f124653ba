"""Write a run's gait as C with an Arduino sketch, as plain Python, or as a CSV of poses."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from quadruped.scripts.main import main_of
from quadruped.scripts.options import add_run, load_run


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--format", choices=("c", "python", "csv"), required=True)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="PATH", help="a new file; for c, a .h file or a folder"
    )
    parser.add_argument("--open-loop", action="store_true", help="export only the cycle of poses, which any agent has")


def run(options: Namespace) -> None:
    from quadruped.agents.kernels import start_in_python
    from quadruped.export.files import export
    from quadruped.views.terminal import verdict

    start_in_python()
    written, open_loop = export(load_run(options), options.format, options.out, options.open_loop)
    print(f"Wrote {' and '.join(map(str, written))}")
    print(f"Played open loop in the simulator: {verdict(open_loop)}")


if __name__ == "__main__":
    main_of("export")
