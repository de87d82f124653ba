"""Watch a run's gait in a window or a browser."""

import contextlib
import signal
from argparse import Namespace

from quadruped.scripts.main import main_of
from quadruped.scripts.options import browser_port, conditions, load_run


def run(options: Namespace) -> None:
    played = load_run(options)
    if options.serial:  # so that the robot is told to stop
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        played.play(options.seconds, browser_port(options), options.serial, **conditions(played, options))


if __name__ == "__main__":
    main_of("play")
