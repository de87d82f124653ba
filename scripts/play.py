"""Watch a run's gait in a window or a browser."""

import contextlib
from argparse import Namespace

from quadruped import defaults
from quadruped.scripts.main import main_of
from quadruped.scripts.options import conditions, load_run


def run(options: Namespace) -> None:
    port = defaults.PORT if options.browser and options.port is None else options.port
    played = load_run(options)
    with contextlib.suppress(KeyboardInterrupt):
        played.play(options.seconds, port, options.serial, **conditions(played, options))


if __name__ == "__main__":
    main_of("play")
