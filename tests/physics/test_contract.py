"""What both engines must do."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import ENGINES, trot

import quadruped
from quadruped.env import QuadrupedEnv
from quadruped.physics import engine_named
from quadruped.physics.interface import Conditions
from quadruped.robot.kinematics import Kinematics


@pytest.fixture(params=ENGINES)
def engine(request):
    return request.param


def standing(engine, robot, hz=120, height_m=None, **changes):
    physics = engine_named(engine).simulate(robot, 1 / hz, False, 40)
    height_m = height_m or -Kinematics(robot).lowest_m(robot.stance_rad).min()
    physics.reset(height_m, robot.stance_rad, replace(Conditions.nominal(robot), **changes))
    return physics


def test_it_falls_freely(engine, crawler):
    physics = standing(engine, crawler, hz=1000, height_m=10)
    physics.advance(1000)
    assert physics.state().position_m == pytest.approx((0, 0, 10 - 9.81 / 2), abs=0.01)


def test_it_stands_on_its_feet_with_the_torque_that_statics_gives(engine, crawler):
    physics = standing(engine, crawler, payload_kg=2.0, friction=0.001)
    physics.advance(120)
    contacts = sorted(physics.contacts())
    feet_m = Kinematics(crawler).feet_m(crawler.stance_rad)
    assert {contact.body for contact in contacts} == {leg.foot_body for leg in crawler.legs}
    assert contacts[0].point_m[:2] == pytest.approx(feet_m[0, :2], abs=0.01)
    lever_m, weight_n = 0.085, (crawler.mass_kg + 2.0 - 4 * 0.044) * 9.81
    assert np.abs(physics.torques_nm()[1::2]).mean() == pytest.approx(weight_n / 4 * lever_m, rel=0.08)
    assert not physics.trunk_touches()


@pytest.mark.parametrize("hz", [90, 960])
def test_an_overloaded_servo_gives_way_at_its_torque(engine, crawler, hz):
    physics, torques = standing(engine, crawler, hz, payload_kg=12.0, friction=0.001), []
    for _ in range(hz // 2):
        physics.advance(1)
        torques.append(np.abs(physics.torques_nm()).max())
    assert max(torques) == pytest.approx(1.5, rel=1e-3)
    assert min(physics.state().angles_rad[1::2]) > 0.4


@pytest.mark.parametrize("hz", [90, 960])
def test_a_servo_keeps_to_its_speed_and_arrives(engine, crawler, hz):
    physics, angles = standing(engine, crawler, hz, height_m=10), []
    physics.set_targets(crawler.high_rad)
    for _ in range(hz):
        physics.advance(1)
        angles.append(physics.state().angles_rad)
    assert np.diff(angles, axis=0).max() * hz == pytest.approx(crawler.joints[0].drive_rad_s, rel=0.02)
    assert angles[-1] == pytest.approx(crawler.high_rad, abs=0.002)


def test_it_slides_only_on_a_slope_steeper_than_its_friction(engine, crawler):
    def slide_m(slope):
        physics = standing(engine, crawler, friction=0.3, gravity_m_s2=(9 * slope, 0, -9))
        physics.advance(120)
        return physics.state().position_m[0]

    assert slide_m(0.25) < 0.01
    assert slide_m(0.5) == pytest.approx(9 * (0.5 - 0.3) / 2, rel=0.08)


def test_a_push_and_a_turn(engine, crawler):
    physics = standing(engine, crawler, height_m=10)
    physics.push(np.array([1.0, 0, 0]))
    physics.turn(np.pi / 2)
    physics.advance(60)
    assert physics.state().position_m[:2] == pytest.approx((0, 0.5), abs=0.01)
    assert physics.state().heading_rad == pytest.approx(np.pi / 2, abs=1e-4)


def test_a_gait_is_the_same_on_every_heading(engine):
    def walked(heading_rad):
        env, policy = QuadrupedEnv(engine=engine), trot(turn=0.2)
        env.reset(seed=0)
        env.shove(heading_rad)
        steps = [env.step(policy(None))[4] for _ in range(30)][1:]
        return [sum(step[name] for step in steps) for name in ("forward", "turn")]

    assert walked(0.4) == pytest.approx(walked(0.0), rel=0.1)


def test_a_trot_has_the_same_speed_in_both_engines_and_at_a_fine_step():
    reference = quadruped.evaluate(trot()).path_speed_m_s
    for settings in ({"engine": "mujoco"}, {"physics_hz": 960}):
        assert quadruped.evaluate(trot(), **settings).path_speed_m_s == pytest.approx(reference, rel=0.15)
