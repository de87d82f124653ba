"""Watch a run's gait in a window."""

import contextlib
import math
from argparse import ArgumentParser, Namespace

from quadruped.errors import InputError
from quadruped.scripts.main import main_of
from quadruped.scripts.options import add_conditions, add_run, conditions, load_run


def add_arguments(parser: ArgumentParser) -> None:
    add_run(parser)
    add_conditions(parser)
    parser.add_argument("--seconds", type=float, default=math.inf, metavar="S", help="close after this robot time")


def run(options: Namespace) -> None:
    from quadruped.views.window import KEYS, play

    if not options.seconds > 0:
        raise InputError("--seconds must be above 0.")
    played = load_run(options)
    with played.make_test_env(**conditions(options)) as env, contextlib.suppress(KeyboardInterrupt):
        play(env, played.policy, options.seconds, on_open=lambda: print(KEYS, flush=True))


if __name__ == "__main__":
    main_of("play")
