"""Troubles of real robots' files, each made in one of the project's own."""

import copy
import re

import numpy as np
import pytest
from helpers import ENGINES, load, reported, saved, trot, urdf_text, urdf_tree
from lxml import etree

import quadruped
from quadruped import InputError
from quadruped.env import QuadrupedEnv
from quadruped.robot.kinematics import Kinematics
from quadruped.robot_files.overrides import settings_path


@pytest.fixture(autouse=True)
def _a_short_calibration(monkeypatch):
    monkeypatch.setattr("quadruped.robot_files.calibrate.TRIAL_ACTIONS", 20)


def extended(text, *parts):
    return text.replace("</robot>", "".join(parts) + "</robot>")


def joint(name, parent, child, kind="fixed", origin=""):
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/><origin {origin}/></joint>'
    )


def ball(name, at="0 0 0"):
    shape = f'<collision><origin xyz="{at}"/><geometry><sphere radius="0.01"/></geometry></collision>'
    return f'<link name="{name}"><inertial><mass value="0.01"/></inertial>{shape}</link>'


def nameless(text):
    return re.sub("(front|rear)_(left|right)", lambda leg: f"leg{len(leg[1])}{len(leg[2])}", text)


def test_links_without_inertial_weigh_nothing_and_a_world_does_not_pin(crawler):
    parts = ['<link name="world"/><link name="imu"/>', joint("a", "world", "trunk"), joint("b", "trunk", "imu")]
    robot = load(extended(urdf_text(), *parts))
    assert robot.mass_kg == pytest.approx(crawler.mass_kg) and reported(robot, "base is freed")
    assert quadruped.evaluate(trot(), robot).walks


@pytest.mark.parametrize("moment", ["0", "1000", "-1"])
def test_an_impossible_inertia_is_computed_from_the_shape(moment, crawler):
    robot = load(re.sub(r'(ixx|iyy|izz)="[^"]*"', rf'\1="{moment}"', urdf_text()))
    assert reported(robot, "Inertia")
    for body, true in zip(robot.bodies, crawler.bodies):
        assert 0.4 < body.inertia.trace() / true.inertia.trace() < 2.5


@pytest.mark.parametrize("limits", ['effort="0" velocity="0"', "", 'effort="1000" velocity="1000"'])
def test_absurd_servos_are_estimated(limits):
    robot = load(urdf_text().replace('effort="1.5" velocity="6.18"', limits))
    assert robot.joints[0].torque_nm == pytest.approx(0.5 * robot.mass_kg * 9.81 * robot.leg_length_m)
    assert 4 < robot.joints[0].speed_rad_s < 10 and reported(robot, "Torque") and reported(robot, "Speed")


def test_a_weak_servo_is_left_weak():
    robot = load(urdf_text("strider").replace('effort="1.5"', 'effort="0.01"'))
    assert robot.joints[0].torque_nm == 0.01 and not robot.stands


@pytest.mark.parametrize("change", [("revolute", "continuous"), ('lower="-0.5" upper="0.5"', 'lower="0" upper="0"')])
def test_joints_without_limits_get_a_range_and_follow_their_targets(change):
    robot = load(urdf_text("strider").replace(*change))
    env = QuadrupedEnv(robot)
    env.reset(seed=0)
    assert env.step(np.full(8, 0.5))[0] == pytest.approx(0.5, abs=0.2)
    assert robot.stands and reported(robot, "No joint limits")


@pytest.mark.parametrize("name", ["crawler", "strider"])
def test_a_stance_is_solved_when_the_zero_pose_lies_flat(name):
    tree = urdf_tree(name)
    for element in tree.findall("joint")[1::2] if name == "crawler" else tree.findall("joint")[::2]:
        element.find("origin").set(
            "rpy", " ".join(str(1.2 * float(x)) for x in element.find("axis").get("xyz").split())
        )
        element.find("limit").attrib.update({"lower": "-1.9", "upper": "-0.3"})
    robot = load(tree)
    assert robot.stands and reported(robot, "solved")


@pytest.mark.parametrize(
    ("rpy", "up", "forward"),
    [("-1.5707963 -1.5707963 0", "+y", "+z"), ("0 0 -1.5707963", "+z", "-y"), ("3.1415927 0 0", "-z", "+x")],
)
@pytest.mark.parametrize("name", ["crawler", "strider"])
def test_up_and_forward_are_found(name, rpy, up, forward):
    robot = load(extended(urdf_text(name), '<link name="cad"/>', joint("j", "cad", "trunk", origin=f'rpy="{rpy}"')))
    assert (robot.up, robot.forward, robot.stands) == (up, forward, True) and not reported(robot, "guess")
    clean = quadruped.load_robot(name)
    assert Kinematics(robot).feet_m(robot.stance_rad) == pytest.approx(
        Kinematics(clean).feet_m(clean.stance_rad), abs=1e-5
    )


def test_a_guess_at_forward_is_called_one_and_can_be_overridden():
    assert reported(load(nameless(urdf_text())), "Forward is a guess, +x")
    assert quadruped.evaluate(trot(), load(nameless(urdf_text()), forward="-x")).speed_m_s < -0.1


def test_heavy_damping_is_reduced():
    robot = load(urdf_text().replace("<limit ", '<dynamics damping="5"/><limit '))
    assert reported(robot, "damping") and quadruped.evaluate(trot(), robot).walks


def test_parts_that_overlap_at_rest_do_not_collide_but_legs_do():
    robot = load(urdf_text().replace('size="0.26 0.12 0.046"', 'size="0.26 0.37 0.046"'))
    assert robot.stands and reported(robot, "overlap")
    wide = load(urdf_text().replace('lower="-0.6" upper="0.6"', 'lower="-2" upper="2"'), range={"*swing": 1.3})
    for engine in ENGINES:
        env = QuadrupedEnv(wide, engine=engine, period_s=1.0)
        env.reset(seed=0)
        reached = env.step(np.array([-1, 1, 0, 0, 1, 1, 0, 0]))[0]
        assert reached[4] - reached[0] < 1.9  # the left legs meet before they reach their targets


def test_an_arm_is_held_and_six_legs_are_found(crawler):
    tree = urdf_tree()
    for element in tree.xpath("*[starts-with(@name, 'front_')]"):
        text = (
            etree.tostring(copy.deepcopy(element))
            .decode()
            .replace("front_", "middle_")
            .replace('xyz="0.11 ', 'xyz="0 ')
        )
        tree.append(etree.fromstring(text))
    arm = [
        ball("a"),
        ball("b", "0 0.05 0"),
        joint("neck", "trunk", "a", "continuous", 'xyz="0 0 0.05"'),
        joint("head", "a", "b", "continuous"),
    ]
    robot = load(extended(etree.tostring(tree).decode(), *arm))
    assert (len(robot.legs), len(robot.joints), robot.stands) == (6, 12, True)
    assert reported(robot, "held still: neck, head") and robot.mirror is not None


def test_a_robot_in_millimetres_is_refused_until_it_is_scaled(crawler):
    tree = urdf_tree()
    for element in tree.iter("origin", "box", "sphere", "cylinder", "inertia"):
        for key, value in element.items():
            factor = 1 if key == "rpy" else 1e6 if element.tag == "inertia" else 1e3
            element.set(key, " ".join(str(float(word) * factor) for word in value.split()))
    with pytest.raises(InputError, match=r"robot\.scale=0\.001"):
        load(tree)
    assert load(tree, scale=0.001).leg_length_m == pytest.approx(crawler.leg_length_m)


def test_the_mirror_swaps_left_and_right(crawler):
    assert crawler.mirror.order.tolist() == [2, 3, 0, 1, 6, 7, 4, 5] and (crawler.mirror.sign == 1).all()
    flipped = load(urdf_text().replace('<axis xyz="0 0 -1"/>', '<axis xyz="0 0 1"/>'))
    assert load(urdf_text(), range={"front_left_swing": 0.3}).mirror is None
    assert flipped.mirror.sign.tolist() == [-1, 1] * 4
    assert load(urdf_text().replace('xyz="0.11 0.055 0"', 'xyz="0.06 0.055 0"')).mirror is None


def test_settings_come_from_the_file_beside_and_flags_win(cli):
    path = saved(urdf_text("strider"))
    before = cli.json("inspect", path, "--write-settings")
    for written, derived in zip(cli.json("inspect", path)["joints"], before["joints"]):
        assert written["range_rad"] == pytest.approx(derived["range_rad"], abs=1e-4)
    assert "never overwritten" in cli.refusal("inspect", path, "--write-settings")
    settings_path(path).write_text(
        '\ufefffriction = 0.5\ntorque = 2\n[range]\n"*knee" = 0.1\n[stance]\n"*hip" = 0.05\n'
    )
    facts = cli.json("inspect", path, "--set", "robot.torque.front_left_hip=3", "--set", "robot.speed=4")
    hip, knee = facts["joints"][:2]
    assert (facts["friction"], hip["torque_nm"], knee["torque_nm"], knee["speed_rad_s"]) == (0.5, 3, 2, 4)
    assert (hip["stance_rad"], knee["range_rad"]) == (0.05, [-0.1, 0.1])
    assert "inside its limits" in cli.refusal("inspect", path, "--set", "robot.stance=2")
    assert "0 legs" in cli.refusal("inspect", path, "--set", "robot.hold=*knee")
    assert path.read_text() == urdf_text("strider")
