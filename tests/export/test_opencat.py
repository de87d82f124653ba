import re
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, saved
from lxml import etree

import quadruped
from quadruped.env import QuadrupedEnv
from quadruped.export.open_loop import OpenLoop
from quadruped.export.opencat import FIRMWARES, fit_of, skill_of
from quadruped.runs.gait_test import gait_test

pytestmark = pytest.mark.usefixtures("in_mujoco")

BITTLE = ROOT.parent / "shared/robots/bittle_esp32/models/bittle_esp32.urdf"
# In OpenCat's order. This file's angles are OpenCat's own.
JOINTS = [
    "shoulder_left",
    "shoulder_right",
    "hip_right",
    "hip_left",
    "elbow_left",
    "elbow_right",
    "knee_right",
    "knee_left",
]
needs_bittle = pytest.mark.skipif(not BITTLE.exists(), reason="Bittle's file is not here")


class Decoded:
    def __init__(self, path, robot):
        numbers = np.array(re.findall(r"-?\d+", Path(path).read_text().partition("{")[2]), int)
        count, roll, pitch, multiplier = numbers[:4]
        assert (roll, pitch, len(numbers)) == (0, 0, 4 + 8 * count) and np.abs(numbers).max() <= 125
        order = [JOINTS.index(name) for name in robot.joint_names]
        self.actions = robot.action_for(np.radians(multiplier * numbers[4:].reshape(count, 8)[:, order]))

    def reset(self):
        self.frame = -1

    def __call__(self, observation):
        self.frame += 1
        return self.actions[self.frame % len(self.actions)]


@needs_bittle
def test_bittles_skill_is_clean_and_keeps_the_gaits_speed(cli):
    settings = {"robot.servo": "P1S", "curve_trials": 0}
    run = quadruped.train(BITTLE, "cpg", minutes=10, engine="mujoco", settings=settings)
    assert "for Bittle" in cli("export", run.path, "--format", "opencat", "--out", "skill.h")
    with run.make_env(period_s=0.011, physics_hz=273) as env:
        gait = gait_test(env, Decoded("skill.h", env.robot))
    assert gait.clean and gait.speed_m_s > 0.9 * run.evaluate().speed_m_s
    assert "on a NyBoard" in cli("export", run.path, "--format", "opencat", "--board", "nyboard", "--out", "ny.h")
    frames = [len(Decoded(name, run.robot).actions) for name in ("skill.h", "ny.h")]
    assert 0.011 * frames[0] == pytest.approx(0.02 * frames[1], abs=0.016)


@needs_bittle
def test_a_file_with_other_names_zeros_and_directions_is_matched_by_its_shape():
    tree = etree.parse(BITTLE).getroot()
    for joint in tree.findall("joint[@type='revolute']"):
        joint.set("name", joint.get("name")[::-1])
        joint.find("axis").set("xyz", "0 -1 0")
        if joint.find("origin").get("rpy") != "0 0 0":  # a straight knee is at zero
            joint.find("origin").set("rpy", "0 0 0")
            joint.find("limit").attrib.update({"lower": "0", "upper": "3.14"})
    robot = quadruped.load_robot(saved(tree), {"range": 0.2, "forward": "+x"})
    fit = fit_of(robot)
    assert [robot.joint_names[joint][::-1] for joint in fit.joints] == JOINTS
    assert (fit.model, fit.signs.tolist(), fit.zeros_deg.tolist()) == ("Bittle", [-1] * 8, [0] * 4 + [90] * 4)


@needs_bittle
def test_rear_knees_that_point_forward_make_it_a_nybble():
    stance = {"shoulder*": 0.5, "elbow*": 0.5, "hip*": -0.5, "knee*": -0.5}
    tree = etree.parse(BITTLE).getroot()
    for name in JOINTS[-2:]:
        tree.find(f"joint[@name='{name}']/origin").set("rpy", "0 1.57 0")
    robot = quadruped.load_robot(saved(tree), {"range": 0.2, "forward": "+x", "stance": stance})
    fit = fit_of(robot)
    assert (fit.model, fit.signs.tolist(), fit.zeros_deg.tolist()) == ("Nybble", [1] * 8, [0] * 8)
    bent = OpenLoop(
        None, robot.action_for(np.radians([[85.0 * ("elbow" in name) for name in robot.joint_names]] * 2)), 0.4
    )
    with QuadrupedEnv(robot) as env:
        skill_of(fit, FIRMWARES["nyboard"], env, bent)
        with pytest.raises(quadruped.InputError, match="BiBoard keeps it between -80 and 80"):
            skill_of(fit, FIRMWARES["biboard"], env, bent)


@pytest.mark.parametrize(("robot", "words"), [("crawler", "fore and aft"), ("strider", "0.171 m long")])
def test_another_robot_is_told_why_it_does_not_fit(robot, words, cli, monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 0.4)
    assert words in cli.refusal("export", robot, "--format", "opencat", "--out", "skill.h")
    assert not list(Path().iterdir())


@needs_bittle
def test_a_gait_that_is_too_slow_for_a_firmware_is_refused(cli):
    run = quadruped.train(BITTLE, "planner", steps=5, settings={"env.period_s": 0.6, "robot.range": 0.2})
    arguments = ["export", run.path, "--format", "opencat", "--out", "skill.h"]
    assert "cycle takes 1.2 s, and a NyBoard holds" in cli.refusal(*arguments, "--board", "nyboard")
    cli(*arguments)
