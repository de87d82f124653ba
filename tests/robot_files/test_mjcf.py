import re
from pathlib import Path

import gymnasium
import mujoco
import numpy as np
import pytest
import trimesh
from helpers import ROOT, reported, saved, urdf_text

import quadruped
from quadruped.robot.kinematics import Kinematics

pytestmark = pytest.mark.usefixtures("in_mujoco")

SET = {"range": 0.2}  # which saves calibrating it
LEGS = {"FL": (0.15, 0.07), "FR": (0.15, -0.07), "RL": (-0.15, 0.07), "RR": (-0.15, -0.07)}
JOINTS = [f"{leg}_{joint}" for leg in LEGS for joint in ("roll", "hip", "knee")]
MOTOR = '<motor joint="{}" gear="2" ctrlrange="-1.5 1.5"/>'
TRUNK = '<geom type="box" size="0.16 0.06 0.025"/>'


def dog(actuator=MOTOR, more="", trunk=TRUNK, knee=""):
    """It has degrees, default classes, densities, two joints in one body, and a knee off its body's origin."""
    legs = "".join(
        f"""<body name="{leg}_thigh" pos="{x} {y} 0" childclass="limb">
          <joint name="{leg}_roll" axis="1 0 0" range="-40 40"/><joint name="{leg}_hip" range="-90 90"/>
          <geom fromto="0 0 0 0 0 -0.1"/>
          <body name="{leg}_shank" pos="0 0 -0.15" euler="0 -20 0">
            <joint name="{leg}_knee" pos="0.017 0 0.047" range="-150 -5" ref="-20" {knee}/>
            <geom fromto="0.017 0 0.047 0 0 -0.04"/><site name="{leg}"/>
            <geom name="{leg}_foot" type="ellipsoid" size="0.012 0.011 0.014" pos="0 0 -0.04" friction="0.7"/>
          </body></body>"""
        for leg, (x, y) in LEGS.items()
    )
    return f"""<mujoco model="rex">
      <default><geom density="600" friction="0.5"/>
        <default class="limb"><joint axis="0 1 0" damping="300" armature="1"/>
          <geom type="capsule" size="0.01"/></default>
      </default>
      <worldbody><body name="trunk" pos="0 0 0.3"><freejoint/>{trunk}{legs}</body></worldbody>
      <actuator>{"".join(actuator.format(joint) for joint in JOINTS)}</actuator>{more}</mujoco>"""


def load(text, name="robot.xml", **settings):
    return quadruped.load_robot(saved(text, name), SET | settings)


def test_its_bodies_move_and_weigh_as_mujoco_has_them():
    robot, model = load(dog()), mujoco.MjModel.from_xml_string(dog())
    data, kinematics = mujoco.MjData(model), Kinematics(robot)
    assert (robot.name, robot.joint_names, robot.friction, robot.stands) == ("rex", JOINTS, pytest.approx(0.7), True)
    assert robot.mass_kg == pytest.approx(model.body_mass.sum(), rel=2e-3)
    assert pytest.approx(model.jnt_range[1:]) == robot.limits_rad.T
    assert not any(joint.damping_nm_s for joint in robot.joints) and "Speed" in robot.guesses[0]
    for angles_rad in np.random.default_rng(0).uniform(*robot.limits_rad, (5, 12)):
        data.qpos[7:] = angles_rad
        mujoco.mj_forward(model, data)
        theirs_m = np.vstack([data.xanchor[1:], data.subtree_com[1]]) - data.xipos[1]
        ours_m = np.vstack([kinematics.body_poses(angles_rad)[1:, :3, 3], kinematics.centre_of_mass_m(angles_rad)])
        assert ours_m == pytest.approx(theirs_m, abs=1e-4)


def test_the_twin_of_a_urdf_is_the_same_robot_and_learns_to_walk(cli):
    spec = mujoco.MjSpec.from_string(urdf_text("strider"))
    spec.worldbody.first_body().add_freejoint()
    spec.compile()
    twin, original = load(spec.to_xml(), "twin.xml"), quadruped.load_robot("strider")
    assert (twin.joint_names, twin.mass_kg) == (original.joint_names, pytest.approx(original.mass_kg, rel=1e-4))
    assert twin.stance_rad == pytest.approx(original.stance_rad, abs=1e-3)
    assert [joint.torque_nm for joint in twin.joints] == [joint.torque_nm for joint in original.joints]
    assert "It walks" in cli("train", "--robot", "twin.xml", "--agent", "cpg", "--minutes", 1, "--out", "run")
    cli("export", "run", "--format", "python", "--out", "gait.py")


@pytest.mark.parametrize(
    ("actuator", "knee", "torque_nm"),
    [
        (MOTOR, "", 3.0),
        (MOTOR, 'actuatorfrcrange="-2 2"', 2.0),
        ('<motor joint="{}" gear="2" ctrlrange="-1.5 1.5" forcerange="-0.5 0.5"/>', "", 1.0),
        ('<position joint="{}" kp="20" ctrlrange="-0.8 0.8" forcerange="-2.5 2.5"/>', "", 2.5),
        ('<position joint="{}" kp="20" ctrlrange="-0.8 0.8"/>', "", None),
        ('<motor joint="{}"/>', "", None),
        ("", "", None),
    ],
)
def test_the_torque_is_the_least_that_is_given_or_else_a_guess(actuator, knee, torque_nm):
    robot = load(dog(actuator, knee=knee))
    assert any("Torque" in guess for guess in robot.guesses) == (torque_nm is None)
    assert robot.joints[2].torque_nm == pytest.approx(torque_nm or 0.5 * robot.mass_kg * 9.81 * robot.leg_length_m)


def test_a_scene_gives_the_robot_alone():
    saved(dog(), "parts/rex.xml")
    scene = """<mujoco model="rex scene"><include file="parts/rex.xml"/>
      <asset><hfield name="hills" file="absent.png" size="1 1 1 1"/><texture name="t" type="2d" file="absent.png"/>
        <material name="m" texture="t"/><mesh file="absent_rock.stl"/></asset>
      <worldbody><light/><geom type="plane" size="0 0 1" material="m"/><geom type="hfield" hfield="hills"/>
        <geom type="mesh" mesh="absent_rock"/><body pos="1 0 1"><freejoint/><geom size="0.2"/></body></worldbody>
      <option cone="elliptic" some_old_option="1"/></mujoco>"""
    alone, in_scene = load(dog()), load(scene, "scene.xml")
    assert (in_scene.name, in_scene.mass_kg, in_scene.repairs) == ("rex", alone.mass_kg, alone.repairs)


def test_the_keyframe_that_stands_is_the_stance():
    keys = {"sleep": "0 1.5 -2.6", "straight": "0 0 -0.2", "ready": "0 0.7 -1.3", "home": "0 0.8 -1.5"}
    frames = "".join(f'<key name="{name}" qpos="0 0 0.2 1 0 0 0 {f" {leg}" * 4}"/>' for name, leg in keys.items())
    assert load(dog(more=f"<keyframe>{frames}</keyframe>")).stance_rad.tolist() == [0, 0.8, -1.5] * 4
    frames = frames.rpartition("<key ")[0]
    assert load(dog(more=f"<keyframe>{frames}</keyframe>")).stance_rad.tolist() == [0, 0.7, -1.3] * 4


def test_meshes_are_found_weighed_and_told_apart_by_what_collides():
    saved(trimesh.creation.box((320, 120, 50)).export(file_type="stl"), "Assets/Shell.STL")
    meshes = '<mesh file="shell.stl" scale="1e-3 1e-3 1e-3"/><mesh file="trim.obj"/>'
    assets = f'<compiler meshdir="assets"/><asset>{meshes}</asset>'
    shell = '<geom type="mesh" mesh="shell"/>'
    trim = '<geom type="mesh" mesh="trim" contype="0" conaffinity="0" density="0"/>'
    robot = load(dog(trunk=shell + trim, more=assets))
    assert robot.mass_kg == pytest.approx(load(dog()).mass_kg, rel=1e-4) and reported(robot, "trim.obj")
    assert np.ptp(Kinematics(robot).hulls[0], axis=0)[:3] == pytest.approx((0.32, 0.12, 0.05), abs=1e-5)
    with pytest.raises(quadruped.InputError, match=r"collision mesh .*trim\.obj was not found"):
        load(dog(trunk='<geom type="mesh" mesh="trim"/>', more=assets))
    with pytest.raises(quadruped.InputError, match="its mass comes from its shape"):
        load(dog(trunk=TRUNK + trim.replace('density="0"', ""), more=assets))


def test_a_geom_that_only_a_contact_pair_names_collides():
    pairs = "".join(f'<pair geom1="{leg}_foot" geom2="floor"/>' for leg in LEGS)
    floor = f'<worldbody><geom name="floor" type="plane" size="0 0 1"/></worldbody><contact>{pairs}</contact>'
    robot = load(dog(more=floor).replace('<geom density="600"', '<geom contype="0" conaffinity="0" density="600"'))
    assert [shape.kind for shape in robot.bodies[3].collisions] == ["mesh"] and robot.stands


TENDON = '<tendon><fixed name="cable"><joint joint="RL_knee" coef="1"/></fixed></tendon>'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (dog(more=TENDON + '<actuator><motor tendon="cable"/></actuator>'), "'RL_knee' is moved by the tendon 'cable'"),
        (dog(more='<equality><joint joint1="FL_knee" joint2="FL_hip"/></equality>'), "'FL_knee' mimics 'FL_hip'"),
        (dog(more='<equality><connect name="rod" site1="FL" site2="RL"/></equality>'), "constraint 'rod'"),
        (dog("").replace('range="-150 -5" ref="-20"', 'type="ball"'), "'FL_knee' is a ball joint"),
        (dog(more='<extension><plugin plugin="mujoco.pid"/></extension>'), "plugin 'mujoco.pid'"),
        (dog(more='<asset><model name="m" file="other.xml"/></asset>'), "<model> is not read"),
        (dog(more='<include file="robot.xml"/>'), "within itself"),
        (dog(more='<include file="absent.xml"/>'), "absent.xml, which was not found"),
        (dog(more='<include file="../secret.xml"/>'), "may not read"),
        (dog(trunk=f'<replicate count="1000"><replicate count="1000">{TRUNK}</replicate></replicate>'), "5,000"),
        (dog(trunk='<geom type="box" size="wide"/>'), "MuJoCo cannot compile"),
        (dog()[:-40], "cut off"),
    ],
    ids=lambda value: value if len(value) < 60 else "",
)
def test_what_cannot_be_simulated_or_may_not_be_read_is_refused_by_name(text, words, cli):
    saved("<mujoco/>", "secret.xml")
    assert words in cli.refusal("inspect", saved(text, "own/robot.xml"))


def test_a_passive_tendon_or_a_weld_to_the_world_changes_nothing():
    assert load(dog(more=TENDON + '<equality><weld body1="trunk"/></equality>')).joint_names == JOINTS


def test_a_joint_that_alone_has_no_actuator_is_held():
    robot = load(re.sub(r'<motor joint="\w+_roll"[^>]*>', "", dog()))
    assert len(robot.joints) == 8 and reported(robot, "no actuator")


@pytest.mark.parametrize("name", ["go1_mjcf/go1.xml", "realant/realant_sim/pybullet.xml"])
def test_published_robots_stand(name):
    if not (path := ROOT.parent / "shared/robots" / name).is_file():
        pytest.skip("other people's robots are not part of the project")
    robot = quadruped.load_robot(path, SET)
    assert robot.stands and len(robot.legs) == 4 and robot.mirror


def test_legs_that_point_to_the_corners_are_swung_out_so_that_they_do_not_slide():
    ant = Path(gymnasium.__file__).parent / "envs/mujoco/assets/ant.xml"
    gait = quadruped.train(ant, "cpg", minutes=3, settings={"curve_trials": 0}).evaluate()
    assert gait.walks and gait.foot_slip < 0.25
