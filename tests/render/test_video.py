import itertools
from pathlib import Path

import gymnasium
import imageio.v2 as imageio
import numpy as np
import pytest
from helpers import trot
from PIL import Image, ImageSequence

from quadruped.env import QuadrupedEnv
from quadruped.physics.interface import Conditions
from quadruped.physics.track import Configuration
from quadruped.render.film import Shot, film_strip
from quadruped.runs.playback import shots
from quadruped.runs.tour import Cue


def orange(picture):
    return picture[..., 0].astype(int) - picture[..., 2] > 70


def test_an_mp4_is_smooth_true_to_time_and_fit_for_a_browser(cli):
    cli("record", "crawler", "--out", "./-odd name.mp4", "--seconds", 2)
    with imageio.get_reader("./-odd name.mp4") as video:
        facts, frames = video.get_meta_data(), np.array(list(video.iter_data()), int)
    assert (facts["fps"], facts["codec"], facts["size"], len(frames)) == (30, "h264", (640, 480), 60)
    assert facts["pix_fmt"].startswith("yuv420p")
    assert np.abs(np.diff(frames[30:, 50:], axis=0)).mean(axis=(1, 2, 3)).min() > 0.2  # no frame is a repeat
    assert all(orange(frame).mean() > 0.01 for frame in frames)  # the camera keeps the robot in view


def test_a_gif_lasts_as_long_as_the_simulation(cli):
    cli("record", "strider", "--out", "gait.GIF", "--seconds", 1, "--engine", "mujoco", "--set", "world.roughness=0.05")
    with Image.open("gait.GIF") as gif:
        durations_ms = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert len(durations_ms) == 30 and sum(durations_ms) == pytest.approx(1000, abs=15)


def test_frames_fall_on_simulated_time():
    watched, plain, policy = QuadrupedEnv(), QuadrupedEnv(), trot()
    plain.reset(seed=2**40)
    positions = [plain.step(policy(None))[4]["position"] for _ in range(5)]
    frames = [shot.state for _, shot in zip(range(61), shots(watched, trot(), itertools.repeat(Cue())))]
    np.testing.assert_allclose([state.position_m for state in frames[12::12]], positions, atol=1e-12)


def test_a_montage_and_a_film_strip(walker, cli):
    cli("record", walker.path, "--out", "montage.mp4", "--montage", "--seconds", 0.2)
    cli("record", walker.path, "--out", "strips.png", "--montage")
    with imageio.get_reader("montage.mp4") as video, Image.open("strips.png") as strips:
        assert video.get_meta_data()["size"] == (1280, 960) and strips.size == (6 * 320, 4 * 240)


def test_the_picture_has_the_robot_and_its_shadow():
    env = gymnasium.make("quadruped:Quadruped-v0", render_mode="rgb_array")
    env.reset(seed=0)
    picture = env.render()
    assert picture.shape == (480, 640, 3) and orange(picture).mean() > 0.01
    under_the_trunk, open_floor = picture[290:330, 230:320, 0], picture[430:, :, 0]
    assert np.mean((under_the_trunk > 100) & (under_the_trunk < 0.85 * open_floor.min())) > 0.1


@pytest.mark.parametrize(("options", "words"), [("--out a.avi", ".mp4"), ("--out a.mp4 --seconds 0", "above 0")])
def test_a_bad_recording_is_refused(options, words, cli):
    assert words in cli.refusal("record", "crawler", *options.split())
    assert not list(Path().iterdir())


def test_inspect_draws_the_stance_with_an_arrow(cli):
    assert "front left" in cli("inspect", "strider")
    red, green, _ = np.asarray(Image.open("runs/strider-stance.png")).T
    assert np.mean((red > 180) & (green < 70)) > 0.002
    assert np.mean((red == 130) & (green == 40)) > 0.0005  # the knees' marks


def test_a_film_strip_keeps_a_fast_robot_in_every_picture(crawler):
    states = [Configuration((x_m, 0, 0.1), (0, 0, 0, 1), crawler.stance_rad) for x_m in np.linspace(0, 3, 12)]
    strip = film_strip(crawler, [Shot(0, state, Conditions.nominal(crawler)) for state in states], "")
    orange = [np.mean(picture.astype(int) @ (1, 0, -1) > 70) for picture in np.hsplit(strip, 6)]
    assert min(orange) > 0.9 * max(orange) > 0.01
