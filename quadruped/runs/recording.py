"""A run's gait as a video or a film strip."""

import itertools
import math
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from quadruped import defaults
from quadruped.errors import InputError, unknown
from quadruped.render.camera import SIZE
from quadruped.render.film import film, film_strip, tiled
from quadruped.render.video import ENCODINGS, FPS, write_picture, write_video
from quadruped.runs.playback import shots, stride_shots
from quadruped.runs.run import Run
from quadruped.runs.tour import orders_for

MAX_SECONDS = 3600
MONTAGE_MOMENTS = 4
SPEED_WINDOW_ACTIONS = 4  # over which the speed on the screen is averaged
LEAST_SPEED_WINDOW_S = 0.5
STRIP_SUFFIX = ".png"


def record(
    run: Run,
    out: Path,
    seconds: float | None = None,
    montage: bool = False,
    size: tuple[int, int] = SIZE,
    drive: Sequence[float] | None = None,
    **changes: Any,
) -> None:
    """A video, or for a .png a film strip. A montage shows several moments of training at once.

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
    run.require_same_task(changes)
    with ExitStack() as stack:
        scenes = []
        for steps in _moments(run) if montage else [run.steps]:
            env = stack.enter_context(run.make_test_env(**changes))
            if drive is not None:
                env.drive(*drive)  # a bad command is refused before anything is written
            title = f"{env.robot.name[:18]}, {steps / run.config.steps_per_minute:.3g} min"
            scenes.append((env, run.policy_at(steps), title))
        if is_strip:
            strips = [film_strip(env.robot, stride_shots(env, policy, drive), title) for env, policy, title in scenes]
            write_picture(out, tiled(strips, 1))
            return
        window_s = max(LEAST_SPEED_WINDOW_S, SPEED_WINDOW_ACTIONS * run.config.env.action_s)
        films = [
            film(env.robot, shots(env, policy, orders_for(env, policy, drive)), title, window_s, size)
            for env, policy, title in scenes
        ]
        columns = math.ceil(len(films) ** 0.5)
        frames = (tiled(pictures, columns) for pictures in zip(*films))
        write_video(out, itertools.islice(frames, max(1, round(seconds * FPS))))


def _moments(run: Run) -> list[int]:
    """Steps at which to show the gait: snapshots spread by ratio, and the end."""
    steps = run.moments
    chosen = np.linspace(0, len(steps) - 1, MONTAGE_MOMENTS).round().astype(int)
    return [steps[index] for index in np.unique(chosen)]
