"""A gait as a video or a film strip."""

import itertools
import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from quadruped import defaults
from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError, unknown
from quadruped.render.camera import SIZE
from quadruped.render.film import film, film_strip, tiled
from quadruped.render.video import ENCODINGS, FPS, write_picture, write_video
from quadruped.runs.playback import shots, stride_shots
from quadruped.runs.tour import cues_for

MAX_SECONDS = 3600
MAX_NAME_LETTERS = 18
SPEED_WINDOW_ACTIONS = 4  # over which the speed on the screen is averaged
LEAST_SPEED_WINDOW_S = 0.5
STRIP_SUFFIX = ".png"


def record(
    make_env: Callable[[], QuadrupedEnv],
    policies: Sequence[tuple[str, Policy]],
    out: Path,
    seconds: float | None = None,
    drive: Sequence[float] | None = None,
    size: tuple[int, int] = SIZE,
) -> None:
    """A video, or for a .png a film strip, of each policy side by side. Each has a label, which may be empty.

    A gait that can be driven is given the command `drive`. With none, a video shows a tour.
    """
    suffixes = [*ENCODINGS, STRIP_SUFFIX]
    if out.suffix.lower() not in suffixes:
        raise unknown("kind of file", out.suffix, suffixes)
    is_strip = out.suffix.lower() == STRIP_SUFFIX
    if is_strip and seconds is not None:
        raise InputError("A film strip shows one stride. Leave out --seconds, or record an .mp4 or a .gif.")
    seconds = defaults.VIDEO_S if seconds is None else seconds
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"--seconds must be above 0 and at most {MAX_SECONDS}.")
    with ExitStack() as stack:
        scenes = []
        for label, policy in policies:
            env = stack.enter_context(make_env())
            env.simulation.start_for({"command": drive})  # a bad command is refused before anything is written
            scenes.append((env, policy, ", ".join(filter(None, (env.robot.name[:MAX_NAME_LETTERS], label)))))
        if is_strip:
            strips = [film_strip(env.robot, stride_shots(env, policy, drive), title) for env, policy, title in scenes]
            write_picture(out, tiled(strips, 1))
            return
        window_s = max(LEAST_SPEED_WINDOW_S, SPEED_WINDOW_ACTIONS * env.period_s)
        films = [
            film(env.robot, shots(env, policy, cues_for(env, policy, drive)), title, window_s, size)
            for env, policy, title in scenes
        ]
        columns = math.ceil(len(films) ** 0.5)
        frames = (tiled(pictures, columns) for pictures in zip(*films))
        write_video(out, itertools.islice(frames, max(1, round(seconds * FPS))))
