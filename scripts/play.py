"""Watch a run's gait in a window."""

import contextlib
from argparse import Namespace

from quadruped.errors import InputError
from quadruped.render.window import KEYS, Window
from quadruped.runs.playback import play
from quadruped.scripts.main import main_of
from quadruped.scripts.options import conditions, load_run


def run(options: Namespace) -> None:
    if not options.seconds > 0:
        raise InputError("--seconds must be above 0.")
    played = load_run(options)
    with played.make_test_env(**conditions(played, options)) as env, contextlib.suppress(KeyboardInterrupt):
        policy = played.policy
        window = Window(env.robot, env.world.is_rough)
        print(KEYS, flush=True)
        play(env, policy, window, options.seconds)


if __name__ == "__main__":
    main_of("play")
