"""Record a run's gait as a video or a film strip. It needs no display."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from quadruped.scripts.main import main_of
from quadruped.scripts.options import add_conditions, add_run, conditions, load_run


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".mp4, .gif, or .png for a film strip")
    parser.add_argument("--seconds", type=float, default=10.0, metavar="S", help="default: 10")
    parser.add_argument("--montage", action="store_true", help="show several moments of training side by side")
    add_conditions(parser)


def run(options: Namespace) -> None:
    from quadruped.views.video import record

    record(load_run(options), options.out, options.seconds, options.montage, **conditions(options))
    print(f"Wrote {options.out}")


if __name__ == "__main__":
    main_of("record")
