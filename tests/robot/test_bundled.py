import itertools

import numpy as np
import pytest
from helpers import urdf_tree

import quadruped
from quadruped.physics.bullet_engine import touching_bodies
from quadruped.robot.load import BUNDLED, robot_file

pytestmark = pytest.mark.parametrize("name", BUNDLED)


def test_it_could_be_built(name):
    robot = quadruped.load_robot(robot_file(name))
    assert (len(robot.joints), len(robot.legs), robot.repairs, robot.stands) == (8, 4, (), True)
    assert 1 <= robot.mass_kg <= 1.5 and 0.14 <= robot.leg_length_m <= 0.2 and robot.friction <= 1
    assert {(joint.torque_nm, joint.speed_rad_s) for joint in robot.joints} == {(1.5, 6.18)}
    assert all(body.collisions for body in robot.bodies) and not urdf_tree(name).findall(".//mesh")


def test_its_parts_never_meet_within_the_joints_limits(name):
    robot = quadruped.load_robot(name)
    corners = np.array(list(itertools.product(*robot.limits_rad.T)))
    inside = np.random.default_rng(0).uniform(*robot.limits_rad, (200, 8))
    assert touching_bodies(robot, np.vstack([corners, inside]), 0.0) == set()
    assert touching_bodies(robot, inside * 5, 0.0)


def test_the_stored_robot_is_what_its_file_gives(name):
    stored, built = quadruped.load_robot(name), quadruped.load_robot(robot_file(name))
    for field in ("stance_rad", "low_rad", "high_rad", "mass_kg", "leg_length_m", "friction", "servo_lag_s"):
        assert getattr(stored, field) == pytest.approx(getattr(built, field))
    for a, b in zip(stored.bodies, built.bodies):
        assert a.inertia == pytest.approx(b.inertia)


def test_its_gait_walks_and_is_real(name):
    run = quadruped.load(name)
    gait = run.evaluate()
    assert gait.walks and gait.speed_legs_s > 1 and gait.heading_change_deg < 15
    assert run.evaluate(physics_hz=960).path_speed_m_s == pytest.approx(gait.path_speed_m_s, rel=0.15)
