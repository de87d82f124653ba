"""A robot's motion as captioned pictures."""

import functools
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from quadruped.physics.interface import Conditions
from quadruped.physics.track import Configuration
from quadruped.render.camera import SIZE, Camera, ground_under
from quadruped.render.lettering import lettering, shortened
from quadruped.render.video import FPS
from quadruped.robot.model import Robot

FOLLOW_LAG_S = 0.35  # the camera trails the trunk, so that it does not shake with each step
INK = (25, 30, 40)
STRIP_SIZE = (320, 240)
STRIP_PICTURES = 6


class Shot(NamedTuple):
    """What one picture shows."""

    time_s: float
    state: Configuration
    conditions: Conditions
    note: str = ""  # what the robot was asked to do


@functools.cache
def _font(file: str | None, pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.truetype(file, pixels) if file else ImageFont.load_default(pixels)


def write(
    draw: ImageDraw.ImageDraw, place: Sequence[float], text: str, rgb: tuple[int, int, int], pixels: int, **style: Any
) -> None:
    drawable, font = lettering(text)
    draw.text((place[0], place[1]), drawable, rgb, _font(font, pixels), **style)


def captioned(picture: np.ndarray, left: str, right: str) -> np.ndarray:
    """Write along the top of the picture, in place."""
    pixels = max(13, picture.shape[0] // 24)
    band = Image.fromarray(picture[: 2 * pixels])
    draw = ImageDraw.Draw(band)
    write(draw, (pixels * 0.6, pixels), shortened(left), INK, pixels, anchor="lm")
    write(draw, (band.width - pixels * 0.6, pixels), right, INK, pixels, anchor="rm")
    picture[: 2 * pixels] = band
    return picture


def film(
    robot: Robot, shots: Iterable[Shot], title: str, window_s: float, size: tuple[int, int] = SIZE
) -> Iterator[np.ndarray]:
    """A picture for each shot, from a camera that follows the robot. The shots are a video frame apart.

    Its speed is the mean over the last `window_s`.
    """
    camera = Camera(robot, size)
    aim_m = np.zeros(3)
    shown_s = math.nan
    recent_m: deque[Sequence[float]] = deque(maxlen=round(window_s * FPS) + 1)
    for shot in shots:
        if shot.time_s == 0:  # of a new episode
            recent_m.clear()
        if shot.time_s != shown_s:  # a held picture keeps its speed
            recent_m.append(ground_under(shot.state, shot.conditions))
        shown_s = shot.time_s
        velocity_m_s = np.subtract(recent_m[-1], recent_m[0]) * FPS / max(1, len(recent_m) - 1)
        ahead_m = recent_m[-1] + velocity_m_s * FOLLOW_LAG_S
        aim_m += (ahead_m - aim_m) / (FOLLOW_LAG_S * FPS if len(recent_m) > 1 else 1)
        picture = camera.picture(shot.state, shot.conditions, aim_m.tolist())
        yield captioned(
            picture, title, f"{shot.note}    {shot.time_s:.1f} s    {math.hypot(*velocity_m_s[:2]):.2f} m/s"
        )


def film_strip(robot: Robot, stride: Sequence[Shot], title: str) -> np.ndarray:
    """A row of pictures through the shots of one stride, from a camera that keeps the trunk in the middle."""
    camera = Camera(robot, STRIP_SIZE)
    pictures = []
    for number in range(STRIP_PICTURES):
        shot = stride[number * len(stride) // STRIP_PICTURES]
        picture = camera.picture(shot.state, shot.conditions)
        pictures.append(captioned(picture, "" if number else title, f"{shot.time_s:.2f} s"))
    return tiled(pictures, STRIP_PICTURES)


def tiled(pictures: Sequence[np.ndarray], columns: int) -> np.ndarray:
    """Pictures of one size in rows, with white lines between them."""
    blanks = [np.full_like(pictures[0], 255)] * (-len(pictures) % columns)
    padded = [*pictures, *blanks]
    rows = [np.hstack(padded[start : start + columns]) for start in range(0, len(padded), columns)]
    sheet = np.vstack(rows)
    height, width, _ = pictures[0].shape
    sheet[height::height] = 255
    sheet[:, width::width] = 255
    return sheet
