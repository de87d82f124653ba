"""Watch a run's gait in a window or a browser."""

import contextlib
from argparse import Namespace

from quadruped import defaults
from quadruped.errors import InputError
from quadruped.runs.playback import play
from quadruped.scripts.main import main_of
from quadruped.scripts.options import conditions, load_run


def run(options: Namespace) -> None:
    if not options.seconds > 0:
        raise InputError("--seconds must be above 0.")
    port = defaults.PORT if options.browser and options.port is None else options.port
    played = load_run(options)
    with contextlib.suppress(KeyboardInterrupt), played.make_test_env(**conditions(played, options)) as env:
        play(played, env, options.seconds, port)


if __name__ == "__main__":
    main_of("play")
