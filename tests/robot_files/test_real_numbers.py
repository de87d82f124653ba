"""The numbers that a user reads off a scale or a datasheet."""

import re

import numpy as np
import pytest
from helpers import ROOT, load, reported, saved, urdf_text, urdf_tree

import quadruped
from quadruped.env import QuadrupedEnv
from quadruped.robot.statics import standing_shares
from quadruped.robot_files import quantities
from quadruped.robot_files.servo_table import SERVOS

pytestmark = pytest.mark.usefixtures("in_mujoco")

SET = {"range": 0.2}  # which saves calibrating it
PLACEHOLDERS = re.sub(r'mass value="[^"]*"', 'mass value="0.00001"', urdf_text())


@pytest.mark.parametrize(
    ("convert", "texts", "value"),
    [
        (quantities.torque_nm, ["11 kg cm", "11kg·cm", "11 kgf-cm", "11 Kg/cm (6V)", "152.8 oz-in"], 1.079),
        (quantities.torque_nm, ["1.5 N m", "1,5Nm", "150 N·cm", "1.5 N.m @ 7.4V"], 1.5),
        (quantities.speed_rad_s, ["0.17 s/60deg", "0,17 sec/60°", "0.17s / 60 degrees", "58.8 rpm", "353 deg/s"], 6.16),
        (quantities.angle_rad, ["-30 deg", "\N{MINUS SIGN}30°", "-0.5236 rad"], -0.5236),
        (quantities.mass_kg, ["269 g", "0.269kg", "0,269", "0.593 lb"], 0.269),
    ],
)
def test_numbers_are_read_as_datasheets_have_them(convert, texts, value):
    assert [convert(text) for text in texts] == pytest.approx([value] * len(texts), rel=1e-3)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("torque=30", '"30 kg cm"'),
        ("torque=11 kg", "no unit for it"),
        ("torque=-1 N m", "greater than 0"),
        ("torque=true", "robot.torque"),
        ("speed=0 s/60deg", "robot.speed"),
        ("speed=59", '"59 rpm"'),
        ("speed=353", '"353 deg/s"'),
        ("speed=0.17", '"0.17 s/60deg"'),
        ("mass=1,200 g", "robot.mass"),
        ("mass=1,200", "robot.mass"),
        ("mass=1200", '"270 g"'),
        ("stance=30", "robot.stance"),
        ("servo=MG966R", "Did you mean 'MG996R'"),
    ],
)
def test_a_doubtful_number_is_refused(setting, words, cli):
    assert words in cli.refusal("inspect", "strider", "--set", f"robot.{setting}")


def test_settings_take_units():
    robot = load(urdf_text(), mass="2.4 kg", torque="30 N m", speed="0.1 s/60deg", range=["-10 deg", "20 deg"])
    joint = robot.joints[0]
    assert (robot.mass_kg, joint.torque_nm, joint.speed_rad_s) == pytest.approx((2.4, 30, 10.472), rel=1e-4)
    assert (robot.low_rad[0], robot.high_rad[0]) == pytest.approx(np.radians([-10, 20]))


def test_a_servo_sets_torque_speed_spin_up_and_travel():
    saved("torque = 9\n", "robot.quadruped.toml")
    servos = {"*": "mg 996r", "*lift": "STS3215"}
    robot = load(urdf_text().replace("revolute", "continuous"), servo=servos, torque={"rear*": 2}, **SET)
    swing, lift = robot.joints[:2]
    assert (swing.torque_nm, swing.speed_rad_s, np.ptp(swing.limits_rad)) == (1.08, 7.5, pytest.approx(np.pi))
    assert (lift.torque_nm, lift.spin_up_s, robot.joints[-1].torque_nm) == (1.91, 0.047, 2)


def test_the_manual_has_every_servo_as_it_is():
    manual = (ROOT / "docs/own-robot.md").read_text()
    for servo in SERVOS:
        numbers = f"{servo.torque_nm:g} | {servo.speed_rad_s:g} | {1000 * servo.mass_kg:g} | {servo.travel_deg} |"
        assert re.search(rf"\| {servo.name} \|.*{re.escape(numbers)}", manual)


def test_placeholder_masses_are_named_and_a_real_mass_mends_them(crawler):
    assert reported(load(PLACEHOLDERS, **SET), "set robot.mass")
    robot = load(PLACEHOLDERS, mass=1.2, **SET)
    assert robot.mass_kg == pytest.approx(1.2) and robot.bodies[0].mass_kg > 0.6 and robot.stands


def test_a_robot_ten_times_too_large_is_told_its_scale():
    assert reported(load(urdf_text("strider"), scale=10, **SET), "robot.scale=0.1")


@pytest.mark.parametrize("name", ["crawler", "strider"])
def test_the_torque_to_stand_is_what_the_simulation_needs(name):
    robot = quadruped.load_robot(name, {"mass": 3} | SET)
    with QuadrupedEnv(robot, engine="mujoco", world={"friction": 0.01}) as env:
        env.reset(seed=0)
        for _ in range(6):
            env.step(robot.action_for(robot.stance_rad))
        simulated = env.last_step.torques / 1.5
    # The gears' friction carries up to 3% of stall.
    assert standing_shares(robot) == pytest.approx(simulated, abs=0.05) and simulated.max() > 0.15


def test_the_speed_of_a_quick_motor_is_written_with_its_unit(cli):
    path = saved(urdf_text().replace('velocity="6.18"', 'velocity="52"'))
    cli("inspect", path, "--write-settings", "--json", "--set", "robot.range=0.2")
    assert cli.json("inspect", path)["joints"][0]["speed_rad_s"] == 52


def test_a_robot_that_rests_on_its_end_stops_does_not_stand(cli):
    tree = urdf_tree()
    for limit in tree.iter("limit"):
        limit.attrib.update({"effort": "0.05", "lower": "-0.1", "upper": "0.1"})
    assert "It does not stand" in cli("inspect", saved(tree))
    assert cli.json("inspect", "robot.urdf", "--set", "robot.torque=1.5")["stands"]
