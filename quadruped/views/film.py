"""A gait as pictures at 30 a second of simulated time."""

import functools
import itertools
import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from quadruped.agents.protocol import Policy
from quadruped.env import Frame, QuadrupedEnv
from quadruped.physics.interface import State
from quadruped.runs.gait_test import start_trial
from quadruped.views.camera import SIZE, Camera

FPS = 30
FOLLOW_LAG_S = 0.35  # the camera trails the trunk, so that it does not shake with each step
SPEED_WINDOW_S = 1.6
INK = (25, 30, 40)
STRIP_SIZE, STRIP_PICTURES, STRIP_START_S, STRIP_PERIODS = (320, 240), 6, 8.0, 2


def states(env: QuadrupedEnv, policy: Policy) -> Iterator[State]:
    """The state nearest to each frame's time, without end. A fallen robot goes on trying."""
    observation = start_trial(env, policy)
    steps = [Frame(0.0, env.physics.state(), [], np.zeros(0))]
    env.observers = [*env.observers, steps.append]
    frame = 0
    try:
        while True:
            for step in steps:
                while frame / FPS < step.time_s + env.physics.step_s / 2:
                    yield step.state
                    frame += 1
            steps.clear()
            observation = env.step(policy(observation))[0]
    finally:
        env.observers = [observer for observer in env.observers if observer != steps.append]


@functools.cache
def _font(pixels: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(pixels)


def captioned(picture: np.ndarray, left: str, right: str) -> np.ndarray:
    """Write along the top of the picture, in place."""
    pixels = max(13, picture.shape[0] // 24)
    band = Image.fromarray(picture[: 2 * pixels])
    draw = ImageDraw.Draw(band)
    draw.text((pixels * 0.6, pixels), " ".join(left.split())[:36], INK, _font(pixels), anchor="lm")
    draw.text((band.width - pixels * 0.6, pixels), right, INK, _font(pixels), anchor="rm")
    picture[: 2 * pixels] = band
    return picture


def film(
    env: QuadrupedEnv, policy: Policy, seconds: float, title: str, size: tuple[int, int] = SIZE
) -> Iterator[np.ndarray]:
    camera, aim_m = Camera(env.robot, size), np.zeros(3)
    recent_m: deque[Sequence[float]] = deque(maxlen=round(SPEED_WINDOW_S * FPS) + 1)
    for frame, state in zip(range(max(1, round(seconds * FPS))), states(env, policy)):
        recent_m.append(state.position_m)
        velocity_m_s = np.subtract(recent_m[-1], recent_m[0]) * FPS / max(1, len(recent_m) - 1)
        aim_m += (state.position_m + velocity_m_s * FOLLOW_LAG_S - aim_m) / (FOLLOW_LAG_S * FPS)
        picture = camera.picture(state, env.episode.conditions, aim_m.tolist())
        yield captioned(picture, title, f"{frame / FPS:.1f} s    {math.hypot(*velocity_m_s[:2]):.2f} m/s")


def film_strip(env: QuadrupedEnv, policy: Policy, title: str) -> np.ndarray:
    """A row of pictures through one stride, once the gait has settled, from a camera that stands still."""
    start, frames = round(STRIP_START_S * FPS), max(STRIP_PICTURES, round(STRIP_PERIODS * env.period_s * FPS))
    stride = list(itertools.islice(states(env, policy), start, start + frames))
    camera, aim_m = Camera(env.robot, STRIP_SIZE), stride[frames // 2].position_m
    pictures = []
    for frame in np.arange(STRIP_PICTURES) * frames // STRIP_PICTURES:
        picture = camera.picture(stride[frame], env.episode.conditions, aim_m)
        pictures.append(captioned(picture, "" if frame else title, f"{(start + frame) / FPS:.2f} s"))
    return tiled(pictures, STRIP_PICTURES)


def tiled(pictures: Sequence[np.ndarray], columns: int) -> np.ndarray:
    """Pictures of one size in rows, with white lines between them."""
    padded = [*pictures, *[np.full_like(pictures[0], 255)] * (-len(pictures) % columns)]
    sheet = np.vstack([np.hstack(padded[start : start + columns]) for start in range(0, len(padded), columns)])
    height, width, _ = pictures[0].shape
    sheet[height::height], sheet[:, width::width] = 255, 255
    return sheet
