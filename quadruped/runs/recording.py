"""A gait as a video or a film strip."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from quadruped import defaults
from quadruped.agents.protocol import Policy
from quadruped.course import size_at
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError, unknown
from quadruped.render.camera import SIZE
from quadruped.render.film import Shot, film, film_strip, tiled
from quadruped.render.video import ENCODINGS, FPS, write_picture, write_video
from quadruped.runs.course_test import FIGURES, TRIES, attempt, world_at
from quadruped.runs.playback import shots, shots_of, stride_shots
from quadruped.runs.tour import cues_for

MAX_SECONDS = 3600
MAX_NAME_LETTERS = 18
SPEED_WINDOW_ACTIONS = 4  # over which the speed on the screen is averaged
LEAST_SPEED_WINDOW_S = 0.5
STRIP_SUFFIX = ".png"
HELD_S = 0.7  # for which the end of a try stays on the screen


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
        films = [
            film(env.robot, shots(env, policy, cues_for(env, policy, drive)), title, _window_s(env), size)
            for env, policy, title in scenes
        ]
        columns = math.ceil(len(films) ** 0.5)
        frames = (tiled(pictures, columns) for pictures in zip(*films))
        write_video(out, itertools.islice(frames, max(1, round(seconds * FPS))))


def require_course_video(out: Path, seconds: float | None, montage: bool) -> None:
    """Raises InputError for what a video of the course cannot be."""
    if out.suffix.lower() not in ENCODINGS:
        raise unknown("kind of video", out.suffix, ENCODINGS)
    if seconds is not None or montage:
        raise InputError("A video of the course shows one try of each obstacle. Leave out --seconds and --montage.")


def record_course(
    make_env: Callable[..., QuadrupedEnv],
    policy: Policy,
    course: Mapping[str, float],
    out: Path,
    drive: Sequence[float] | None = None,
    size: tuple[int, int] = SIZE,
) -> None:
    """A try of each obstacle, at its figure in the `course`, or at the lowest level where that is 0."""
    with make_env() as plain:

        def every_shot() -> Iterator[Shot]:
            for kind, figure in FIGURES.items():
                height = course[figure] or size_at(kind, 1)
                with make_env(world=world_at(plain.world, kind, height)) as env:
                    yield from _typical_try(env, policy, kind, height, drive, passes=bool(course[figure]))

        write_video(out, film(plain.robot, every_shot(), "", _window_s(plain), size))


def _typical_try(
    env: QuadrupedEnv, policy: Policy, kind: str, height: float, drive: Sequence[float] | None, passes: bool
) -> list[Shot]:
    """The first whose outcome is that of the level."""
    length_m = env.robot.leg_length_m
    size = {"ramp": f"{height:g} degrees", "push": f"{height * length_m:.2f} m/s"}.get(kind)
    name = f"{kind}, {size or f'{1000 * height * length_m:.0f} mm'}"
    notes = {None: name, True: f"{name}: passed", False: f"{name}: failed"}
    for number in range(TRIES):
        outcomes, shown = itertools.tee(attempt(kind, height, drive, env, policy, number))
        taken = list(shots_of(env, (name for _ in shown)))
        *_, outcome = outcomes
        if outcome == passes:
            break
    return taken + [taken[-1]._replace(note=notes[outcome])] * round(HELD_S * FPS)


def _window_s(env: QuadrupedEnv) -> float:
    return max(LEAST_SPEED_WINDOW_S, SPEED_WINDOW_ACTIONS * env.period_s)
