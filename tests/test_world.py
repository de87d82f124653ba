import numpy as np
import pytest
from helpers import ENGINES, needs_bullet, trot

import quadruped
from quadruped.env import QuadrupedEnv

TROUBLES = {
    "friction": 0.1,
    "mass": 4,
    "payload": 3,
    "strength": 0.2,
    "spin_up": 4,
    "latency_s": 0.2,
    "offset_rad": 0.1,
    "push": 3,
    "slope_deg": 10,
    "side_slope_deg": 10,
    "roughness": 0.1,
    "weak_joint": "front_left_lift",
    "stuck_joint": "*left_swing",
}


def end_of_trot(engine, world):
    env, policy = QuadrupedEnv(engine=engine, world=world), trot()
    env.reset(seed=3)
    return [env.step(policy(None))[4] for _ in range(25)][-1]["position"]


@pytest.mark.parametrize("engine", ENGINES)
def test_every_trouble_changes_where_a_trot_ends(engine):
    perfect = end_of_trot(engine, None)
    for name, value in TROUBLES.items():
        assert np.linalg.norm(end_of_trot(engine, {name: value}) - perfect) > 0.01, name


@pytest.mark.parametrize("engine", ENGINES)
def test_uphill_is_slower_than_downhill(engine):
    assert end_of_trot(engine, {"slope_deg": 12})[0] < 0.9 * end_of_trot(engine, {"slope_deg": -12})[0]


@needs_bullet
def test_both_engines_stand_on_the_same_bumps():
    for seed in range(4):
        heights = []
        for engine in ENGINES:
            env = QuadrupedEnv(engine=engine, world={"roughness": 0.15})
            env.reset(seed=seed)
            heights.append([env.step(np.zeros(8))[4] for _ in range(4)][-1]["position"][2])
        assert heights[0] == pytest.approx(heights[1], abs=0.004)
        assert heights[0] > 0.098


def test_noise_and_offsets_are_in_the_readings(crawler):
    env = QuadrupedEnv(world={"noise_rad": 0.02, "offset_rad": 0.05})
    env.reset(seed=0)
    steps = [env.step(np.zeros(8)) for _ in range(50)]
    readings = crawler.angles_rad(np.array([step[0] for step in steps]))
    assert readings.std(axis=0).mean() == pytest.approx(0.02, rel=0.15)
    errors_rad = steps[-1][4]["angles"] - readings.mean(axis=0)
    assert errors_rad == pytest.approx(env.episode.offsets_rad, abs=0.01)
    assert np.corrcoef(steps[-1][4]["angles"], env.episode.offsets_rad)[0, 1] > 0.8


@pytest.mark.parametrize(
    ("world", "words"),
    [
        ({"frction": 1}, "Did you mean 'world.friction'"),
        ({"mass": [2, 1]}, "low, high"),
        ({"weak_joint": "elbow"}, "front_left_swing"),
    ],
)
def test_a_bad_world_is_refused(world, words):
    with pytest.raises(quadruped.InputError, match=words):
        QuadrupedEnv(world=world)
