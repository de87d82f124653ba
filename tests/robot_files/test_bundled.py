import dataclasses
import itertools

import numpy as np
import pytest
from helpers import ENGINES, saved, urdf_tree

import quadruped
from quadruped.physics import engine_named
from quadruped.robot_files.load import BUNDLED, robot_file
from quadruped.runs.gait_test import gait_test

pytestmark = pytest.mark.parametrize("name", BUNDLED)


def test_it_could_be_built(name):
    robot = quadruped.load_robot(robot_file(name))
    assert (len(robot.joints), len(robot.legs), robot.repairs, robot.stands) == (8, 4, (), True)
    assert 1 <= robot.mass_kg <= 1.5 and 0.14 <= robot.leg_length_m <= 0.2 and robot.friction <= 1
    assert {(joint.torque_nm, joint.speed_rad_s) for joint in robot.joints} == {(1.5, 6.18)}
    assert all(body.collisions for body in robot.bodies) and not urdf_tree(name).findall(".//mesh")


@pytest.mark.parametrize("engine", ENGINES)
def test_its_parts_never_meet_within_the_joints_limits(name, engine):
    touching_bodies = engine_named(engine).touching_bodies
    robot = quadruped.load_robot(name)
    corners = np.array(list(itertools.product(*robot.limits_rad.T)))
    inside = np.random.default_rng(0).uniform(*robot.limits_rad, (200, 8))
    assert touching_bodies(robot, np.vstack([corners, inside]), 0.0) == set()
    assert touching_bodies(robot, inside * 5, 0.0)


def differences(stored, built, place="robot"):
    """Where two robots differ, through every field of every part."""
    if dataclasses.is_dataclass(stored) and dataclasses.is_dataclass(built):
        pairs = {f"{place}.{name}": (value, getattr(built, name)) for name, value in vars(stored).items()}
    elif isinstance(stored, tuple) and len(stored) == len(built):
        pairs = {f"{place}[{index}]": pair for index, pair in enumerate(zip(stored, built))}
    elif isinstance(stored, np.ndarray | float):
        return [] if np.ravel(stored) == pytest.approx(np.ravel(built), abs=1e-9) else [place]
    else:
        return [] if stored == built else [place]
    return [found for inner, pair in pairs.items() for found in differences(*pair, inner)]


def test_the_stored_robot_is_what_its_file_gives(name, with_bullets_rate):
    unmeasured = [] if "bullet" in ENGINES else ["robot.bullet_rate_factor"]
    assert differences(quadruped.load_robot(name), quadruped.load_robot(robot_file(name))) == unmeasured


@pytest.mark.parametrize(
    ("path", "attribute", "value", "place"),
    [
        ("joint/limit", "effort", "1.4", "robot.joints[0].torque_nm"),
        ("link/collision/geometry/box", "size", "0.2 0.05 0.04", "robot.bodies[0].collisions[0].size_m[0]"),
        ("joint/origin", "xyz", "0.03 0.06 0", "robot.mirror"),
    ],
)
def test_the_stored_robot_is_stale_when_its_file_changes(name, path, attribute, value, place, in_mujoco):
    tree = urdf_tree(name)
    tree.find(path).set(attribute, value)
    assert place in differences(quadruped.load_robot(name), quadruped.load_robot(saved(tree)))


def test_its_gait_walks_and_is_real(name):
    run = quadruped.load(name)
    with run.make_env() as env, run.make_env(physics_hz=960) as fine_env:
        gait, fine = gait_test(env, run.policy, 1), gait_test(fine_env, run.policy, 1)
    assert gait.walks and fine.path_speed_m_s == pytest.approx(gait.path_speed_m_s, rel=0.15)
