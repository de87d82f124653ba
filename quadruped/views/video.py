"""Recording runs as MP4, GIF or PNG."""

import itertools
import math
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import numpy as np
from PIL import Image

from quadruped.errors import InputError, unknown
from quadruped.files import replacing
from quadruped.runs.run import Run
from quadruped.views.camera import SIZE
from quadruped.views.film import FPS, film, film_strip, tiled

MAX_SECONDS = 3600
MONTAGE_MOMENTS = 4
# A palette from the first frame alone keeps ffmpeg from holding every frame.
GIF_FILTER = "split[a][b];[a]trim=end_frame=1,palettegen=max_colors=128[p];[b][p]paletteuse=dither=none"
ENCODINGS: dict[str, dict[str, Any]] = {
    ".mp4": {
        "codec": "libx264",
        "pix_fmt_out": "yuv420p",  # the one that every browser plays
        "output_params": ["-preset", "veryfast", "-crf", "22", "-movflags", "+faststart"],
    },
    ".gif": {"codec": "gif", "pix_fmt_out": "pal8", "output_params": ["-vf", GIF_FILTER]},
}


def write_video(path: Path, pictures: Iterable[np.ndarray]) -> None:
    frames = iter(pictures)
    first = next(frames)
    with replacing(path) as scratch:
        writer = imageio_ffmpeg.write_frames(
            str(scratch.resolve()),  # a relative name could be read as an option or a protocol
            first.shape[1::-1],
            fps=FPS,
            quality=None,
            macro_block_size=2,
            ffmpeg_log_level="quiet",
            **ENCODINGS[path.suffix.lower()],
        )
        writer.send(None)
        try:
            for frame in itertools.chain([first], frames):
                writer.send(frame)
        finally:
            writer.close()
        if not _is_whole(scratch):
            raise OSError(f"ffmpeg could not finish {path}; the disk may be full")


def _is_whole(path: Path) -> bool:
    """imageio-ffmpeg does not report an encoder that failed at the end."""
    with path.open("rb") as video:
        head = video.read(64)
        video.seek(max(0, path.stat().st_size - 1))
        return b"moov" in head or (head.startswith(b"GIF") and video.read() == b";")


def write_picture(path: Path, picture: np.ndarray) -> None:
    with replacing(path) as scratch:
        Image.fromarray(picture).save(scratch, "PNG")


def moments(run: Run) -> list[int]:
    """Steps at which to show the gait: snapshots spread by ratio, and the end."""
    steps = [*(step for step in run.folder.snapshot_steps() if step < run.steps), run.steps]
    return [steps[index] for index in np.unique(np.linspace(0, len(steps) - 1, MONTAGE_MOMENTS).round().astype(int))]


def record(
    run: Run, out: Path, seconds: float = 10.0, montage: bool = False, size: tuple[int, int] = SIZE, **changes: Any
) -> None:
    """A video, or for a .png a film strip. A montage shows several moments of training at once."""
    if out.suffix.lower() not in (formats := [*ENCODINGS, ".png"]):
        raise unknown("kind of file", out.suffix, formats)
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"--seconds must be above 0 and at most {MAX_SECONDS}.")
    with ExitStack() as stack:
        scenes = []
        for steps in moments(run) if montage else [run.steps]:
            env = stack.enter_context(run.make_test_env(**changes))
            title = f"{env.robot.name[:18]}, {steps / run.config.steps_per_minute:.3g} min"
            scenes.append((env, run.policy_at(steps), title))
        if out.suffix.lower() == ".png":
            write_picture(out, tiled([film_strip(*scene) for scene in scenes], 1))
        else:
            films = [film(env, policy, seconds, title, size) for env, policy, title in scenes]
            write_video(out, (tiled(pictures, math.ceil(len(films) ** 0.5)) for pictures in zip(*films)))
