"""Height maps, as people save them."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_same_run, hills, saved
from PIL import Image

import quadruped
from quadruped.env import QuadrupedEnv

pytestmark = pytest.mark.usefixtures("in_mujoco")

# It rises to the right, and has a bump in its upper half.
SHADES = np.tile(np.arange(41) * 5, (21, 1)).astype(np.uint8)
SHADES[2:6, 18:23] = 200
PLACES_LEGS = np.array([[0, 0], [5, 0], [20, 0], [10, 3], [10, -3], [25, 0], [-5, 0]])
HEIGHTS = [0, 0.25, 1, 1, 0.5, 0.75, 0.25]


def heights_of(path, **world):
    env = QuadrupedEnv(world={"terrain": path, "terrain_height": 1} | world)
    env.reset(seed=0)
    return env.episode.conditions.terrain.heights_m(PLACES_LEGS * env.robot.leg_length_m) / env.robot.leg_length_m


def turned_by_exif(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(SHADES)).save(path, exif=exif)


FORMS = {
    "grey.png": lambda path: Image.fromarray(SHADES).save(path),
    "sixteen.png": lambda path: Image.fromarray(SHADES.astype(np.uint16) * 257).save(path),
    "metres.tif": lambda path: Image.fromarray(SHADES.astype(np.float32) * 3 - 40).save(path),
    "dim.png": lambda path: Image.fromarray(SHADES.astype(np.uint16) + 3000).save(path),
    "colour.BMP": lambda path: Image.fromarray(np.dstack([SHADES, SHADES, 0 * SHADES])).save(path),
    "palette.gif": lambda path: Image.fromarray(SHADES).convert("P").save(path),
    "alpha.png": lambda path: Image.fromarray(np.dstack([0 * SHADES + 255] * 3 + [SHADES])).save(path),
    "hügel 1.jpg": lambda path: Image.fromarray(SHADES).save(path, quality=100),
    "phone.png": turned_by_exif,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_picture_gives_the_same_ground(name):
    FORMS[name](name)
    assert heights_of(name) == pytest.approx(HEIGHTS, abs=0.015)


def test_a_large_picture_is_scaled_down_and_a_size_may_have_a_unit(crawler):
    Image.fromarray(SHADES).resize((4100, 2100), Image.Resampling.NEAREST).save("large.png")
    assert heights_of("large.png", terrain_size=f"{2000 * crawler.leg_length_m} cm") == pytest.approx(HEIGHTS, abs=0.02)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["terrain=text.png"], "is no picture"),
        (["terrain=cut.png"], "is no picture"),
        (["terrain=huge.png"], "limit of 67,108,864 pixels"),
        (["terrain=lost.png"], "is not there"),
        (["terrain=stiars"], "Did you mean 'stairs'"),
        (["terrain=step", "terrain_height=15"], '"15 mm"'),
        (["terrain=step", "terrain_height=15 kg"], "no unit for it"),
        (["terrain=hills.png", "terrain_height=[0.1, 0.2]"], "as one length"),
        (["terrain=ramp", "terrain_height=0.1"], "Leave it out"),
        (["ramp_deg=5"], "Leave it out"),
    ],
)
def test_a_bad_terrain_is_refused_and_nothing_is_written(cli, settings, words):
    saved("no picture", "text.png")
    saved(Path(hills("hills.png")).read_bytes()[:-200], "cut.png")
    if "huge" in settings[0]:
        Image.new("1", (9000, 9000)).save("huge.png")
    assert words in cli.refusal("train", *(word for each in settings for word in ("--set", f"world.{each}")))
    assert not Path("runs").exists()


def test_a_run_keeps_its_picture(cli):
    settings = {"world.terrain": hills("hills.png"), "world.terrain_height": "3 cm"}
    quadruped.train(steps=60, settings=settings, out="whole")
    quadruped.train(steps=30, settings=settings, out="half")
    Path("hills.png").unlink()
    shutil.move("half", "moved")
    cli("train", "--resume", "moved", "--steps", 60)
    cli("train", "--config", "whole/config.toml", "--out", "again")
    assert_same_run("whole", "moved")
    assert_same_run("whole", "again")
    assert "hills.png, terrain_height=3 cm" in cli("evaluate", "moved", "--set", "world.friction=0.5")
    assert "a perfect world" in cli("evaluate", "moved", "--set", "world.terrain=level")
