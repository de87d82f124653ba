"""Bodies and legs as other people draw them, each made from one of the project's own robots."""

import copy
import re

import numpy as np
import pytest
from helpers import load, reported, trot, urdf_text, urdf_tree
from lxml import etree

import quadruped
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.names import leg_names

pytestmark = pytest.mark.usefixtures("in_mujoco")

LEGS = ("front_left", "front_right", "rear_left", "rear_right")
SET = {"range": 0.2}  # which saves calibrating it


def feet_m(robot):
    return Kinematics(robot).feet_m(robot.stance_rad)


def strider_with(part, parent, at, shape, joint):
    parts = [
        f'<link name="{leg}_{part}"><inertial><mass value="0.01"/></inertial><collision>{shape}</collision></link>'
        f'<joint name="{leg}_{part}" {joint.format(leg=leg)}<parent link="{leg}_{parent}"/><child link="{leg}_{part}"/>'
        f'<origin xyz="{at}"/><axis xyz="0 1 0"/></joint>'
        for leg in LEGS
    ]
    return urdf_text("strider").replace("</robot>", "".join(parts) + "</robot>")


def ring(*degrees):
    """crawler's trunk, with unnamed legs that point outwards at these bearings."""
    tree = urdf_tree()
    tree.find("link/collision/geometry/box").set("size", "0.14 0.14 0.046")
    template = tree.xpath("*[starts-with(@name, 'front_left')]")
    for element in tree.xpath("*[starts-with(@name, 'front_') or starts-with(@name, 'rear_')]"):
        tree.remove(element)
    for number, bearing in enumerate(np.radians(degrees)):
        leg = [etree.fromstring(etree.tostring(e).replace(b"front_left", b"limb%d" % number)) for e in template]
        hip = f"{0.1 * np.cos(bearing)} {0.1 * np.sin(bearing)} 0"
        leg[0].find("origin").attrib.update({"xyz": hip, "rpy": f"0 0 {bearing - np.pi / 2}"})
        tree.extend(copy.deepcopy(leg))
    return tree


def test_sprawling_legs_that_point_fore_and_aft_are_swung_out(crawler):
    tree = urdf_tree()
    for joint in tree.findall("joint")[::2]:
        x, y, _ = map(float, joint.find("origin").get("xyz").split())
        joint.find("origin").set("rpy", f"0 0 {-np.sign(x * y) * np.pi / 2}")
        joint.find("limit").attrib.update({"lower": "-2.5", "upper": "2.5"})
    robot = load(tree, **SET)
    assert feet_m(robot) == pytest.approx(feet_m(crawler), abs=1e-3) and reported(robot, "solved")


def test_names_decide_up_when_the_legs_are_drawn_raised():
    tree = urdf_tree()
    for joint in tree.findall("joint")[1::2]:
        joint.find("origin").set("rpy", f"{1.3 * float(joint.find('axis').get('xyz').split()[0])} 0 0")
        joint.find("limit").attrib.update({"lower": "-1.57", "upper": "1.57"})
    robot = load(tree, **SET)
    assert (robot.up, robot.forward, robot.stands) == ("+z", "+x", True)


def test_swapped_left_and_right_do_not_turn_a_robot_over():
    swapped = re.sub("left|right", lambda side: "right" if side[0] == "left" else "left", urdf_text())
    assert load(swapped, **SET).up == "+z"


@pytest.mark.parametrize("degrees", [(50, 130, 175, 225, 315, 5), (0, 60, 120, 180, 240, 300)])
def test_a_round_body_goes_along_its_mirror_plane(degrees):
    robot = load(ring(*degrees), **SET)
    assert robot.forward == "+y" and robot.mirror is not None
    assert sorted(leg_names(robot)) == [f"{r} {s}" for r in ("front", "middle", "rear") for s in ("left", "right")]


def test_legs_that_are_not_in_rows_have_true_names():
    assert leg_names(load(ring(0, 90, 180, 270), forward="+x", **SET)) == ["front", "left", "rear", "right"]


def test_wheels_for_feet_are_held():
    wheel = '<origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.025" length="0.012"/></geometry>'
    robot = load(strider_with("wheel", "shank", "0.052 0 -0.06", wheel, 'type="continuous">'), **SET)
    assert (len(robot.joints), robot.stands) == (8, True) and reported(robot, "serve as feet: front_left_wheel")


@pytest.mark.parametrize("joint", ['type="continuous"><mimic joint="{leg}_knee"/>', 'type="continuous">'])
def test_a_crank_on_a_thigh_is_held(joint):
    crank = '<geometry><box size="0.02 0.004 0.004"/></geometry>'
    robot = load(strider_with("crank", "thigh", "0 0 -0.01", crank, joint), **SET)
    assert robot.joint_names == quadruped.load_robot("strider").joint_names
    assert reported(robot, "held still: front_left_crank")


def test_a_trailing_zero_is_dropped_and_any_other_number_is_refused():
    assert reported(load(urdf_text().replace('xyz="0 0.045 0"', 'xyz="0 0.045 0" rpy="0 0 0 0"'), **SET), "zero")
    with pytest.raises(quadruped.InputError, match="3 numbers"):
        load(urdf_text().replace('xyz="0 0.045 0"', 'xyz="0 0.045 0" rpy="0 0 0 1"'))


def test_a_quaternion_turns_as_its_rpy_does():
    turned = [
        load(urdf_text().replace('xyz="0.11 0.055 0"', f'xyz="0.11 0.055 0" {turn}'), **SET)
        for turn in ('rpy="0 0 0.4"', f'quat_xyzw="0 0 {np.sin(0.2)} {np.cos(0.2)}"')
    ]
    assert turned[1].joints[0].origin == pytest.approx(turned[0].joints[0].origin)
    assert turned[1].joints[0].origin[1, 0] == pytest.approx(np.sin(0.4))


def test_a_placeholder_speed_is_guessed_and_one_that_is_set_stays():
    text = urdf_text().replace('effort="1.5" velocity="6.18"', 'effort="1000" velocity="0.5"')
    robot = load(text)
    assert reported(robot, "placeholder") and quadruped.evaluate(trot(), robot).walks
    assert load(text, speed=0.5, **SET).joints[0].speed_rad_s == 0.5
