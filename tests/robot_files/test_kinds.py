"""Kinds of URDF that people publish, each made here of boxes."""

import cmath
import re

import numpy as np
import pytest
import trimesh
from helpers import load, reported, saved, urdf_text, urdf_tree

import quadruped
from quadruped.env import QuadrupedEnv
from quadruped.tasks.legs import RobotLegs

pytestmark = pytest.mark.usefixtures("in_mujoco")

SET = {"range": 0.2}  # which saves calibrating it
CORNERS = {"front_left": 1 + 1j, "front_right": 1 - 1j, "rear_left": -1 + 1j, "rear_right": -1 - 1j}


def link(name, mass_kg, *boxes):
    shapes = "".join(
        f'<collision><origin xyz="{centre}"/><geometry><box size="{sides}"/></geometry></collision>'
        for centre, sides in boxes
    )
    inertial = f'<inertial><origin xyz="{boxes[0][0]}"/><mass value="{mass_kg}"/></inertial>'
    return f'<link name="{name}">{inertial}{shapes}</link>'


def hinge(parent, child, place, axis, yaw_rad=0):
    return (
        f'<joint name="{child}_joint" type="revolute"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{place}" rpy="0 0 {yaw_rad}"/><axis xyz="{axis}"/>'
        '<limit lower="-1.4" upper="1.4" effort="1.5" velocity="8"/></joint>'
    )


def two_jointed(leg):
    legs = "".join(leg(name, corner) for name, corner in CORNERS.items())
    return f'<robot name="made">{link("trunk", 0.6, ("0 0 0", "0.2 0.1 0.03"))}{legs}</robot>'


def gait_after(robot, minutes, **arguments):
    return quadruped.train(robot, "cpg", minutes=minutes, settings={"curve_trials": 0}, **arguments)


@pytest.mark.parametrize(("torque", "speed"), [(18, 0.6), (1.5, 0.00005), (1.5, 1.5)])
def test_a_speed_that_no_servo_has_is_a_placeholder_unless_the_user_sets_it(torque, speed):
    text = urdf_text("strider").replace('effort="1.5" velocity="6.18"', f'effort="{torque}" velocity="{speed}"')
    robot = load(text, **SET)
    assert 6 < robot.joints[0].speed_rad_s < 9 and "robot.speed" in robot.guesses[0]
    assert load(text, speed=1.5, **SET).joints[0].speed_rad_s == 1.5


def test_a_robot_with_a_placeholder_speed_walks():
    text = urdf_text("strider").replace('effort="1.5" velocity="6.18"', 'effort="18" velocity="0.6"')
    assert gait_after(load(text), 1).evaluate().walks


def test_a_robot_that_its_servos_cannot_carry_is_refused_before_it_trains(cli):
    path = saved(urdf_text("strider").replace('effort="1.5"', 'effort="0.05"'))
    assert "It does not stand" in cli("inspect", path)
    assert "robot.torque" in cli.refusal("train", "--robot", path, "--out", "run")
    assert "robot.torque" in cli.refusal("compare", "--robots", path, "--out", "run")
    assert not path.with_name("run").exists()


def test_a_wide_pad_is_a_foot():
    def leg(name, corner):
        post, pad = ("0 0 -0.05", "0.01 0.01 0.1"), ("0 0 -0.1", "0.07 0.06 0.01")
        return (
            link(f"{name}_block", 0.03, ("0 0 0", "0.02 0.02 0.02"))
            + link(f"{name}_post", 0.05, post, pad)
            + hinge("trunk", f"{name}_block", f"{0.09 * corner.real} {0.07 * corner.imag} 0", "1 0 0")
            + hinge(f"{name}_block", f"{name}_post", f"0 {0.02 * corner.imag} 0", "0 1 0")
        )

    robot = load(two_jointed(leg), **SET)
    assert robot.stands and not robot.stance_rad.any()
    for world in ({}, {"terrain": "step"}):
        with QuadrupedEnv(robot, world=world) as env:
            env.reset(seed=0)
            for swing in (0, 0.5, -0.5, 0):
                env.step(np.array([0, swing] * 4))
                assert env.last_step.off_feet == 0 and env.last_step.contacts.min() > 0.5


def test_pegs_that_hang_under_their_lift_joints_are_splayed_and_can_go_back():
    def leg(name, corner):
        yaw_rad = cmath.phase(corner.real + 1.7j * corner.imag)
        return (
            link(f"{name}_arm", 0.04, ("0.03 0 0", "0.06 0.02 0.02"))
            + link(f"{name}_peg", 0.04, ("0 0 -0.04", "0.012 0.015 0.08"))
            + hinge("trunk", f"{name}_arm", f"{0.08 * corner.real} {0.055 * corner.imag} 0", "0 0 1", yaw_rad)
            + hinge(f"{name}_arm", f"{name}_peg", "0.06 0 0", "0 1 0")
        )

    robot = load(two_jointed(leg))
    limits = gait_after(robot, 10).policy.limits
    assert (robot.stance_rad[1::2] < -0.4).all() and limits.backward_m_s > 0.6 * limits.forward_m_s > 0.1


def test_legs_with_no_mass_take_their_twins_and_uneven_ones_are_known_for_it():
    def on_a_diagonal(tree):
        return [each for each in tree.iter("link") if re.match("front_left|rear_right", each.get("name"))]

    tree = urdf_tree("strider")
    for each in on_a_diagonal(tree):
        each.remove(each.find("inertial"))
    robot = load(tree, **SET)
    assert robot.mass_kg == pytest.approx(quadruped.load_robot("strider").mass_kg)
    assert reported(robot, "same part in the other legs") and RobotLegs(robot).is_balanced

    tree = urdf_tree("strider")
    for each in on_a_diagonal(tree):
        each.find("inertial/mass").set("value", "0.15")
    assert not RobotLegs(load(tree, **SET)).is_balanced


@pytest.mark.parametrize("prefix", ["xacro:", ""])
def test_older_xacro_needs_no_prefix(prefix):
    text = urdf_text("strider").replace("<robot ", '<robot xmlns:xacro="http://www.ros.org/wiki/xacro" ', 1)
    opening, rest = re.search("<robot [^>]*>", text)[0], text[text.index("<link") :]
    body = rest.replace("</robot>", "").replace('effort="1.5"', 'effort="${most * strong}"')
    camera = '<gazebo><sensor><whole/></sensor><include filename="absent"/></gazebo>'
    macro = (
        f'<{prefix}property name="most" value="0.5"/><{prefix}macro name="whole" params="strong">{body}</{prefix}macro>'
    )
    robot = load(f'{opening}{macro}<whole strong="4"/>{camera}</robot>', **SET)
    assert robot.stands and [joint.torque_nm for joint in robot.joints] == [2] * 8


def test_the_one_mesh_that_is_left_in_millimetres_is_named(cli):
    tree = urdf_tree("strider")
    trunk, *_, shank = (collision.find("geometry")[0] for collision in tree.iter("collision"))
    for form, name, scale in ((trunk, "hull.stl", "1 1 1"), (shank, "limb.stl", "0.001 0.001 0.001")):
        saved(trimesh.creation.box((240, 100, 40) if form is trunk else (15, 15, 80)).export(file_type="stl"), name)
        form.tag = "mesh"
        form.attrib.update({"filename": name, "scale": scale})
    message = cli.refusal("inspect", saved(tree))
    assert "hull.stl" in message and "limb.stl" not in message and "mesh_scale" not in message


@pytest.mark.parametrize(
    ("setting", "minutes", "words"),
    [
        ("robot.speed=0.4", 0.5, "robot.speed"),
        ("robot.range=0.02", 0.5, "robot.range"),
        ("robot.torque=0.25", 0.5, "robot.torque"),
        ("robot.friction=0.8", 0.02, "--minutes"),
    ],
)
def test_a_robot_that_does_not_walk_is_told_why(setting, minutes, words, cli):
    agent = "cpg" if minutes > 0.1 else "actor-critic"
    said = cli("train", "--robot", "strider", "--agent", agent, "--minutes", minutes, "--set", setting)
    assert "It does not walk" in said and words in said.partition("The likely cause:")[2].splitlines()[0]
