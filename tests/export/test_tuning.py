"""What a cpg export does on the floor beyond its policy: its tuning, and its hold on heading."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest
from exports import exported
from helpers import saved

import quadruped
from quadruped.robot.kinematics import Kinematics

pytestmark = pytest.mark.usefixtures("in_mujoco", "_short_gait_tests")

OFFSETS_RAD = 0.03 * np.array([1, 1, -1, -1, 1, 1, -1, -1])


def gait_of(name):
    run = quadruped.load(name)
    return run, runpy.run_path(run.export("python", "gait.py")[0])["Gait"]()


def walk(run, gait, seconds, offsets_rad=0.0, heading_at_start_rad=None):
    """Its steps. It reads its heading only if it is told what that is at the start."""
    with run.make_env() as env:
        env.reset(seed=0)
        steps, readings = [], []
        for _ in range(round(seconds / env.period_s)):
            if heading_at_start_rad is not None:
                readings = [0.0] * 10 + [heading_at_start_rad + (steps[-1].heading if steps else 0.0)]
            assert not env.step(env.robot.action_for(gait.step(readings) + np.array(offsets_rad)))[2]
            steps.append(env.last_step)
    return steps


def test_a_trim_that_is_worked_out_from_trial_walks_straightens_it():
    run, gait = gait_of("strider")
    trim_deg_per_m, veered_deg = 0.0, []
    for _ in range(4):
        gait.reset()
        gait.trim(trim_deg_per_m)
        steps = walk(run, gait, 20, OFFSETS_RAD)
        veered_deg.append(math.degrees(steps[-1].heading))
        trim_deg_per_m -= veered_deg[-1] / sum(step.forward for step in steps)
    assert abs(veered_deg[-1]) < 10 and abs(veered_deg[0]) > 30


@pytest.mark.parametrize("turn_rad_s", [0.001, 0.1, 0.6])
def test_a_gait_that_was_trained_with_no_imu_makes_the_turn_that_is_asked_with_one(turn_rad_s):
    run, gait = gait_of("strider")
    gait.drive(0.4, 0, turn_rad_s)
    steps = walk(run, gait, 12, OFFSETS_RAD, heading_at_start_rad=3.0)
    turned_rad = sum(step.turn for step in steps)
    assert turned_rad == pytest.approx(12 * turn_rad_s, abs=0.15, rel=0.06)


def test_a_heading_that_is_never_filled_in_steers_nothing():
    _, gait = gait_of("strider")
    blind = type(gait)()
    for command in [(0.3, 0, 0.5)] * 100 + [(0.3, 0, 0)] * 100:
        gait.drive(*command)
        blind.drive(*command)
        assert gait.step([0.0] * 11) == pytest.approx(blind.open_loop_step())


@pytest.mark.parametrize("share", [0.15, 1.0])
def test_tempo_lift_and_height_do_what_they_say_in_the_crawl_and_the_trot(share, twelve_joints):
    module = runpy.run_path(twelve_joints.export("python", "gait.py")[0])
    kinematics = Kinematics(twelve_joints.robot)

    def heights_m(**tuning):
        gait = module["Gait"]()
        gait.drive(share * module["FORWARD_M_S"], 0, 0)
        for name, value in tuning.items():
            getattr(gait, name)(value)
        return kinematics.feet_m(np.array([gait.open_loop_step() for _ in range(700)][100:]))[..., 2]

    def steps(heights):
        return np.sum(np.diff(heights[:, 0] > (heights[:, 0].max() + heights[:, 0].min()) / 2))

    plain = heights_m()
    assert steps(heights_m(tempo=0.5)) == pytest.approx(steps(plain) / 2, abs=2)
    assert np.ptp(heights_m(lift=1.6), axis=0) / np.ptp(plain, axis=0) == pytest.approx(1.6, abs=0.25)
    assert heights_m(lift=1.6).min(axis=0) == pytest.approx(plain.min(axis=0), abs=0.002)
    assert heights_m(height=-0.02).mean() - plain.mean() == pytest.approx(0.02, abs=0.003)


def test_c_and_python_agree_on_any_tuning_and_reading_and_keep_to_the_safe_ends(cli):
    cli("export", "strider", "--format", "python", "--out", "first.py")
    path = Path("strider-servos.toml")
    saved(path.read_text().replace("channel = 1,", "channel = 1, thigh_share = -0.5,"), path)
    compiled, module = exported(cli, "strider")
    assert module["READING_NAMES"][8:] == ("roll", "pitch", "heading")
    gait, rng = module["Gait"](), np.random.default_rng(0)
    for number in range(12):
        if number % 4 == 0:  # C holds its tables coarsely, so the two phases slowly drift apart
            compiled.reset()
            gait.reset()
        tuning = rng.uniform((-40, 0, 0, -0.1), (40, 2, 3, 0.1)) * rng.choice([1, 1, 1, np.nan, np.inf], 4)
        command = rng.uniform(-0.5, 0.5, 3) * rng.choice([0.2, 1])
        for tune, value in zip((gait.trim, gait.tempo, gait.lift, gait.height), tuning):
            tune(value)
        gait.drive(*command)
        compiled(tuning, "tune")
        compiled(command, "drive")
        for readings in rng.normal(0, 0.1, (40, 11)) + np.eye(11)[10] * 3.1 + rng.choice([0, 0, np.nan]):
            targets_rad = gait.step(readings)
            assert compiled(readings, "step") == pytest.approx(targets_rad, abs=2e-3)
        servos_rad = module["couple"](targets_rad)
        assert servos_rad[1] == pytest.approx(
            targets_rad[1] - 0.5 * (targets_rad[0] - module["STANCE_RAD"][0]), abs=1e-3
        )
        assert compiled(targets_rad, "couple") == pytest.approx(servos_rad, abs=1e-5)
        assert compiled(servos_rad, "uncouple") == pytest.approx(targets_rad, abs=1e-5)
    assert [module["pulse_us"](1, angle_rad) for angle_rad in (-9, 9)] == [600, 2400]
