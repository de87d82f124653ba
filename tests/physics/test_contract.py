"""What both engines must do."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import BULLET_DATA, ENGINES, needs_bullet, trot

import quadruped
from quadruped.agents.cycle import CyclePolicy
from quadruped.env import QuadrupedEnv
from quadruped.physics import simulate
from quadruped.physics.footing import Footing
from quadruped.physics.interface import Conditions
from quadruped.robot.kinematics import Kinematics
from quadruped.tasks.drive import Drive

STALL_NM, NO_LOAD_RAD_S, FRICTION_SHARE, BAND_RAD = 1.5, 6.18, 0.03, 0.15
WEIGHTLESS = (0.0, 0.0, 0.0)


@pytest.fixture(params=ENGINES)
def engine(request):
    return request.param


def standing(engine, robot, hz=120, height_m=None, **changes):
    physics = simulate(engine, robot, 1 / hz, 100)
    physics.reset(robot.stance_rad, replace(Conditions.nominal(robot), **changes), height_m=height_m)
    return physics


def hold(physics, seconds, commands_rad=None):
    commands_rad = physics.robot.stance_rad if commands_rad is None else commands_rad
    return physics.advance(np.tile(commands_rad, (1, round(seconds / physics.step_s), 1)))[0]


def footfalls_in(physics, track):
    return Footing(physics.robot).measure(track[None], physics.ground)[0]


def on_a_bench(robot, lever_kg=1e-4, trunk_kg=1.0):
    """Crawler with free joints, a sluggish trunk, and legs that are one small weight each, 0.1 m out."""
    trunk = replace(robot.bodies[0], mass_kg=trunk_kg, inertia=trunk_kg * np.eye(3))
    light = [replace(body, mass_kg=1e-3, inertia=1e-6 * np.eye(3), centre_m=np.zeros(3)) for body in robot.bodies[1:]]
    bodies = [replace(body, collisions=()) for body in light]
    bodies[1] = replace(bodies[1], mass_kg=lever_kg, centre_m=np.array([0, 0.1, 0]))
    joints = [replace(joint, limits_rad=()) for joint in robot.joints]
    return replace(robot, bodies=(trunk, *bodies), joints=tuple(joints))


def test_it_falls_freely(engine, crawler):
    physics = standing(engine, crawler, hz=1000, height_m=10)
    hold(physics, 1)
    assert physics.configuration().position_m == pytest.approx((0, 0, 10 - 9.81 / 2), abs=0.01)


@pytest.mark.parametrize("hz", [100, 960])
@pytest.mark.parametrize("factor", [0.65, 1.0, 3.0])
def test_a_servo_spins_up_to_its_no_load_speed(engine, crawler, hz, factor):
    physics = standing(engine, on_a_bench(crawler), hz, 10, gravity_m_s2=WEIGHTLESS, spin_up_factor=factor)
    speeds = hold(physics, 0.6, np.full(8, 100.0)).speeds_rad_s[:, 2]
    times_s = np.arange(len(speeds)) / hz
    top_rad_s = NO_LOAD_RAD_S * (1 - FRICTION_SHARE)
    assert speeds[-1] == pytest.approx(top_rad_s, rel=0.005)
    assert speeds == pytest.approx(top_rad_s * (1 - np.exp(-times_s / (0.03 * factor))), abs=0.015 * top_rad_s)


def lifting(engine, robot, hz, load_share):
    """The track of a lift servo at full voltage against a weight, which starts so far below level as to pass it."""
    bench = on_a_bench(robot, lever_kg=load_share * STALL_NM / 0.1 / 1000, trunk_kg=1e4)
    physics = standing(
        engine, bench, hz, 0.023, gravity_m_s2=(0, 0, -1000)
    )  # light for its weight, so it adds no inertia
    start_rad = np.array([0, -0.9 * (1 - load_share), 0, 0, 0, 0, 0, 0])
    physics.reset(start_rad, replace(Conditions.nominal(bench), gravity_m_s2=(0, 0, -1000)), height_m=0.023)
    return hold(physics, 0.16, np.array([0, 100.0, 0, 0, 0, 0, 0, 0]))


@pytest.mark.parametrize("hz", [200, 960])
def test_half_the_load_halves_a_servos_speed(engine, crawler, hz):
    end = lifting(engine, crawler, hz, 0.5)[-1]
    assert abs(end.angles_rad[1]) < 0.15
    assert end.speeds_rad_s[1] == pytest.approx(NO_LOAD_RAD_S * (0.5 - FRICTION_SHARE), rel=0.02)


@pytest.mark.parametrize("hz", [200, 960])
@pytest.mark.parametrize(("load_share", "speed_share"), [(0.9, 0.07), (1.0, 0.0), (1.1, -0.07)])
def test_a_servo_stalls_at_its_torque(engine, crawler, hz, load_share, speed_share):
    speed_rad_s = lifting(engine, crawler, hz, load_share).speeds_rad_s[-1, 1]
    assert speed_rad_s == pytest.approx(speed_share * NO_LOAD_RAD_S, abs=0.01 * NO_LOAD_RAD_S)


def test_it_stands_on_its_feet_with_the_torque_and_the_sag_that_statics_gives(engine, crawler):
    physics = standing(engine, crawler, payload_kg=2.0, friction=0.001)
    track = hold(physics, 1.5)
    contacts = sorted(physics.contacts())
    feet_m = Kinematics(crawler).feet_m(track.angles_rad[-1])
    assert {contact.body for contact in contacts} == {leg.foot_body for leg in crawler.legs}
    assert contacts[0].point_m[:2] == pytest.approx(feet_m[0, :2], abs=0.01)
    torque_nm = (crawler.mass_kg + 2.0 - 4 * 0.044) * 9.81 / 4 * 0.09
    assert np.abs(physics.torques_nm(crawler.stance_rad[None])[0, 1::2]).mean() == pytest.approx(torque_nm, rel=0.1)
    assert np.abs(track.angles_rad[-1][1::2]).mean() == pytest.approx(BAND_RAD * torque_nm / STALL_NM, rel=0.1)
    footfalls = footfalls_in(physics, track)
    assert footfalls.feet_down[0, -1].all() and not footfalls.others_down.any()


@pytest.mark.parametrize("direction_rad", [0, np.pi / 4, np.pi / 2])
def test_it_slides_only_on_a_slope_steeper_than_its_friction(engine, crawler, direction_rad):
    def slide_m(slope):
        downhill = 9 * slope * np.array([np.cos(direction_rad), np.sin(direction_rad)])
        physics = standing(engine, crawler, friction=0.3, gravity_m_s2=(*downhill, -9))
        return np.hypot(*hold(physics, 1).positions_m[-1, :2])

    assert slide_m(0.25) < 0.015
    assert slide_m(0.5) == pytest.approx(9 * (0.5 - 0.3) / 2, rel=0.08)


@needs_bullet
def test_only_the_listed_pairs_collide(engine):
    laikago = quadruped.load_robot(BULLET_DATA / "laikago/laikago_toes.urdf", {"range": 0.5})
    physics = standing(engine, laikago)
    assert laikago.colliding_bodies
    assert hold(physics, 2).angles_rad[-1] == pytest.approx(laikago.stance_rad, abs=0.05)


def test_a_push_and_a_turn(engine, crawler):
    physics = standing(engine, crawler, height_m=10)
    physics.push(np.array([1.0, 0, 0]))
    physics.turn(np.pi / 2)
    hold(physics, 0.5)
    assert physics.configuration().position_m[:2] == pytest.approx((0, 0.5), abs=0.01)
    assert physics.configuration().heading_rad == pytest.approx(np.pi / 2, abs=1e-4)


def test_a_gait_is_the_same_on_every_heading(engine):
    def walked(heading_rad):
        env, policy = QuadrupedEnv(engine=engine), trot(turn=0.2)
        env.reset(seed=0)
        env.shove(heading_rad)
        steps = [env.step(policy(None))[4] for _ in range(30)][1:]
        return [sum(step[name] for step in steps) for name in ("forward", "turn")]

    assert walked(0.4) == pytest.approx(walked(0.0), rel=0.1)


def test_a_trot_has_the_same_speed_in_both_engines_and_at_a_fine_step(monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 6.0)
    reference = quadruped.evaluate(trot()).path_speed_m_s
    for settings in ({"engine": "mujoco"}, {"physics_hz": 960}):
        assert quadruped.evaluate(trot(), **settings).path_speed_m_s == pytest.approx(reference, rel=0.15)


@needs_bullet
def test_a_shuffle_slips_as_far_in_both_engines(monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 6.0)
    pose = np.array([0.9, 0.9, -0.9, -0.9, -0.9, -0.9, 0.9, 0.9])
    policy = CyclePolicy(trot().actions, np.array([pose, -pose]))
    in_bullet, in_mujoco = (quadruped.evaluate(policy, "strider", engine=engine) for engine in ("bullet", "mujoco"))
    assert in_bullet.foot_slip > 0.5 and in_mujoco.foot_slip == pytest.approx(in_bullet.foot_slip, rel=0.15)
    assert in_mujoco.foot_lift_legs == pytest.approx(in_bullet.foot_lift_legs, abs=0.01)


def test_a_sliding_foot_stays_on_the_ground(engine, crawler):
    physics = standing(engine, crawler, hz=100, friction=0.5, gravity_m_s2=(4.6, 0, -9))
    hold(physics, 0.3)
    physics.push((0.15, 0, 0))
    track = hold(physics, 0.5)
    assert np.ptp(track.positions_m[:, 0]) > 0.04 and footfalls_in(physics, track).feet_down.mean() > 0.95


@needs_bullet
def test_bullet_gets_a_finer_step_where_the_path_has_not_settled(crawler, with_bullets_rate):
    spirit = quadruped.load_robot(BULLET_DATA / "quadruped/spirit40.urdf", {"range": 0.3})
    rates_hz = [[Drive.default_hz(robot, engine) for engine in ("bullet", "mujoco")] for robot in (crawler, spirit)]
    assert rates_hz in ([[200, 200], [400, 200]], [[200, 200], [800, 200]])  # the processor's rounding decides
