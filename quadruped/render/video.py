"""Pictures as MP4, GIF or PNG files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import imageio.v2 as imageio
import numpy as np

from quadruped.files import replacing

FPS = 30
# A palette from the first frame alone keeps ffmpeg from holding every frame.
GIF_FILTER = "split[a][b];[a]trim=end_frame=1,palettegen=max_colors=128[p];[b][p]paletteuse=dither=none"
ENCODINGS: dict[str, dict[str, Any]] = {
    ".mp4": {
        "codec": "libx264",
        "pixelformat": "yuv420p",  # the one that every browser plays
        "output_params": ["-preset", "veryfast", "-crf", "22", "-movflags", "+faststart"],
    },
    ".gif": {"codec": "gif", "pixelformat": "pal8", "output_params": ["-vf", GIF_FILTER, "-f", "gif"]},
}


def write_video(path: Path, pictures: Iterable[np.ndarray]) -> None:
    """Encode the pictures as they come, in the format of the path's suffix."""
    encoding = ENCODINGS[path.suffix.lower()]
    # imageio gives ffmpeg only files that are named as videos. Its GIF writer would hold every frame.
    with replacing(path, scratch_suffix=".mp4") as scratch:
        options: dict[str, Any] = {"fps": FPS, "quality": None, "macro_block_size": 2, "ffmpeg_log_level": "quiet"}
        failure = OSError(f"{path} could not be written. The disk may be full.")
        with imageio.get_writer(scratch.resolve(), **options, **encoding) as writer:
            for picture in pictures:
                try:
                    writer.append_data(picture)
                except OSError:  # whose text is ffmpeg's command line
                    raise failure from None
        if not _is_whole(scratch):
            raise failure


def _is_whole(path: Path) -> bool:
    """imageio does not report an encoder that failed at the end."""
    with path.open("rb") as video:
        head = video.read(64)
        video.seek(max(0, path.stat().st_size - 1))
        return b"moov" in head or (head.startswith(b"GIF") and video.read() == b";")


def write_picture(path: Path, picture: np.ndarray) -> None:
    with replacing(path, scratch_suffix=".png") as scratch:
        imageio.imwrite(scratch.resolve(), picture)
