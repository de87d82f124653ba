"""cpg's slow gait, its body pose, its limp and its gait for the course."""

import copy
import itertools

import numpy as np
import pytest
from helpers import driven, velocity

import quadruped
from quadruped.agents.cpg import primitive, schedule, stages
from quadruped.agents.cpg.climber import KINDS, Climber
from quadruped.agents.cpg.finalists import LoopFinalists
from quadruped.agents.cpg.senses import Senses
from quadruped.reports.plots import learning_curve
from quadruped.runs.course_test import attempt, world_at
from quadruped.runs.gait_test import gait_test

QUICK = {"curve_trials": 0, "env.engine": "mujoco"}


def at_legs_s(run, legs_s, **changes):
    env = run.make_env(engine="mujoco", **changes)
    return gait_test(env, run.policy, 1, command=(legs_s * run.robot.leg_length_m, 0, 0))


@pytest.mark.parametrize("robot", ["crawler", "strider"])
def test_a_slow_command_gets_a_clean_cool_crawl_that_a_weak_battery_hardly_slows(robot):
    run = quadruped.load(robot)
    slow, sagging, quick = at_legs_s(run, 0.5), at_legs_s(run, 0.5, world={"strength": 0.7}), at_legs_s(run, 3)
    assert slow.clean and slow.cadence_hz <= 1.2 and slow.speed_legs_s < 0.56
    assert slow.heat < min(0.11, quick.heat / 3) and slow.standing_heat < slow.heat
    assert sagging.forward_m_s > 0.8 * slow.forward_m_s
    _, steps = driven(run.make_env(engine="mujoco"), run.policy, *[((slow.forward_m_s, 0, 0), 3)] * 2)
    assert np.mean([step.contacts.sum() for step in steps]) > 2.6


def test_it_speeds_up_from_a_crawl_to_its_top_speed_with_no_jolt():
    run = quadruped.load("strider")
    speeds_m_s = np.linspace(0.04, run.policy.limits.forward_m_s, 12)
    legs = list(driven(run.make_env(), run.policy, *(((speed, 0, 0), 3) for speed in speeds_m_s)))
    assert np.abs([velocity(steps[50:])[0] for steps in legs] - speeds_m_s).max() < 0.12 * speeds_m_s[-1]
    jumps = [
        np.abs(np.diff([step.action for step in before[-1:] + steps], axis=0)).max()
        for before, steps in itertools.pairwise(legs)
    ]
    assert max(jumps) < 1.1 * jumps[-1] and jumps[0] < jumps[-1] / 2


def test_the_search_cools_a_poor_slow_gait(monkeypatch):
    def slow_gait_alone(self, number):
        yield stages.Survey(self.ahead, self.repertoire, is_last_try=True)
        for end_s in (0, 200):
            yield stages.Search(self.crawl, self.repertoire, end_s)
            yield stages.ValidateCrawl(self.crawl, self.repertoire)
            yield stages.AdoptCrawl(self.crawl, self.repertoire)
        yield stages.Map(self.repertoire, 1e9)

    monkeypatch.setattr(schedule.Schedule, "on_the_level", slow_gait_alone)
    monkeypatch.setattr(primitive, "CRAWL", primitive.CRAWL._replace(lift=0.25, cycle_s=0.92, stride=0.4))
    untrained, trained = (quadruped.train("strider", "cpg", minutes=minutes, settings=QUICK) for minutes in (0.5, 4))
    before, after = at_legs_s(untrained, 0.55), at_legs_s(trained, 0.55)
    assert after.walks and after.heat < 0.7 * before.heat


def test_top_speed_caps_it_and_the_verdict_names_the_heat(cli):
    capped = ("--set", "agent.top_speed=0.1", "--out", "run")
    out = cli("train", "--from", "strider", "--engine", "mujoco", "--steps", 1, *capped)
    gait = cli.json("evaluate", "run", "--drive", 0.5, 0, 0)
    assert gait["limits"]["forward_m_s"] == gait["limits"]["backward_m_s"] == 0.1
    assert gait["forward_m_s"] == pytest.approx(0.1, abs=0.012) and gait["cadence_hz"] < 1.5
    assert f"hottest servo is {gait['hottest_servo']}, with a heat of {gait['heat']:.2f} walking" in out
    assert "agent.top_speed" in cli("evaluate", "strider", "--engine", "mujoco")


def test_heat_is_the_mean_square_of_torque_over_stall(crawler):
    """With a payload, and no friction to help, each lift servo carries a quarter of the robot 0.09 m out."""
    gait = quadruped.evaluate(lambda _: np.zeros(8), world={"payload": 2, "friction": 0.01}, engine="mujoco")
    assert gait.heat == pytest.approx((2.85 * crawler.mass_kg * 9.81 / 4 * 0.09 / 1.5) ** 2, rel=0.25)
    assert gait.standing_heat == pytest.approx(gait.heat, rel=0.1) and np.isnan(gait.cadence_hz)


def trunk_after(run, policy, pose, speed_m_s=0.0, **changes):
    """Its mean height, roll, pitch and heading, and its speed."""
    env = run.make_env(engine="mujoco", **changes)
    legs = driven(env, policy, *[((speed_m_s, 0, 0), 2)] * 3)
    next(legs)
    policy.pose(*pose)
    steps = list(legs)[-1]
    assert not any(step.fell for step in steps)
    rows = [(step.height, -np.arcsin(step.gravity[1]), np.arcsin(step.gravity[0]), step.heading) for step in steps]
    return np.mean(rows, axis=0), velocity(steps)[0]


@pytest.mark.parametrize("robot", ["crawler", "strider"])
@pytest.mark.parametrize("speed_m_s", [0.0, 0.08, 0.35])
def test_it_takes_a_pose_at_rest_and_walking(robot, speed_m_s):
    run = quadruped.load(robot)
    up_m, down_m, roll_rad, pitch_rad, _ = run.policy.pose_limits
    plain, _ = trunk_after(run, run.policy, (), speed_m_s)
    for axis, asked in [(0, up_m / 2), (0, -down_m / 2), (1, roll_rad / 2), (2, -pitch_rad / 2)]:
        posed, made_m_s = trunk_after(run, run.policy, asked * np.eye(4)[axis], speed_m_s)
        most = 2.0 if axis == 1 and speed_m_s else 1.3  # with two joints in a leg, a roll also shifts its weight
        assert 0.7 < (posed - plain)[axis] / asked < most
        assert made_m_s == pytest.approx(speed_m_s, rel=0.35, abs=0.005)


def test_a_pose_is_scaled_down_to_the_legs_limits_and_ends_at_a_reset():
    run = quadruped.load("strider")
    policy, limits = run.policy, run.policy.pose_limits
    plain, _ = trunk_after(run, policy, ())
    assert limits.yaw_rad == 0 and limits.down_m > 0.15 * run.robot.leg_length_m
    assert (trunk_after(run, policy, (-np.inf, np.nan, 0, 9))[0] - plain)[0] == pytest.approx(-limits.down_m, rel=0.15)
    policy.reset()
    assert policy(np.zeros(11)) == pytest.approx(policy.mixer.stance)


def test_legs_of_three_joints_can_yaw_the_trunk(cli):
    cli("new", "dog.urdf", "--joints", 3)
    run = quadruped.train("dog.urdf", "cpg", steps=1, settings=QUICK)
    assert trunk_after(run, run.policy, (0, 0, 0, 0.2))[0][3] == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize("speed_m_s", [0.0, 0.2])
def test_with_an_imu_it_keeps_its_trunk_level_on_a_slope(speed_m_s):
    run = quadruped.load("strider")
    sensing = copy.deepcopy(run.policy)
    sensing.senses, sensing.command_index = Senses(run.make_env(imu=True).parts), 11
    world = {"slope_deg": 4, "side_slope_deg": 1.5}
    blind, _ = trunk_after(run, run.policy, (), speed_m_s, world=world)
    level, _ = trunk_after(run, sensing, (), speed_m_s, world=world, imu=True)
    assert np.hypot(*level[1:3]) < np.hypot(*blind[1:3]) / 3 > 0.015


def test_it_learns_to_limp_straight_with_a_jammed_knee():
    """By the median of three seeds, since about one limp in four still veers."""
    settings = {"world.stuck_joint": "rear_left_knee", "curve_trials": 0}
    whole = quadruped.load("strider")
    limps = [
        quadruped.train(start_from="strider", seed=n, minutes=2, engine="mujoco", settings=settings) for n in range(3)
    ]
    before, *after = (gait_test(limps[0].make_env(), run.policy, 1) for run in (whole, *limps))
    top_m_s = whole.policy.limits.forward_m_s
    assert before.speed_m_s < 0.15 * top_m_s and np.median([gait.speed_m_s for gait in after]) > 0.4 * top_m_s
    assert np.median([gait.heading_change_deg for gait in after]) < before.heading_change_deg / 4
    assert any(run.learner().limp.leading_point.any() for run in limps)


def test_the_climber_finds_the_lift_that_crosses_and_raises_the_obstacles():
    legs = quadruped.load("strider").learner().legs
    climber = Climber(legs, seed=0, feels_slopes=False)
    first_levels = climber.levels.copy()
    for _ in range(12 * len(KINDS) * climber.search.population_size):
        lift = climber.search.candidate[2]
        climber.tell(-abs(lift - 3), has_crossed=lift > 1)
    assert climber.search.mean[2] == pytest.approx(3, abs=0.7) and (climber.levels > first_levels).all()


def test_on_the_course_it_steps_over_what_stops_a_trot_and_resumes_exactly():
    settings = QUICK | {"world.terrain": "course", "env.imu": True}
    whole = quadruped.train("strider", "cpg", minutes=4, settings=settings, out="whole")
    quadruped.train("strider", "cpg", minutes=3.7, settings=settings, out="parts")
    assert whole.learner().climber.trials > 3
    for name, array in quadruped.train(resume="parts", minutes=4).state.items():
        np.testing.assert_array_equal(array, whole.state[name])
    for run, crosses in ((whole, True), (quadruped.load("strider"), False)):
        env = run.make_env(engine="mujoco", world=world_at(run.config.world, "step", 0.18))
        assert (sum(list(attempt("step", 0.18, None, env, run.policy, k))[-1] for k in range(3)) >= 2) == crosses


def test_a_clean_leader_yields_only_to_a_gait_that_is_clean_and_no_slower():
    finalists = LoopFinalists(1, 1)
    for point, (score, speed_m_s, is_clean) in enumerate([(1, 0.5, True), (2, 0.45, True), (3, 0.6, False)]):
        finalists.enter(np.array([point]), score, np.array([[speed_m_s, 0, 0]]), is_clean)
        assert finalists.leader == 0
    finalists.enter(np.array([3]), 1.1, np.array([[0.52, 0, 0]]), True)
    assert finalists.leader == 3


def test_its_curve_has_only_the_trials_that_are_for_speed():
    run = quadruped.load("crawler")
    exploring, tested = learning_curve(run, run.evaluate(engine="mujoco")).axes[0].lines[:2]
    assert exploring.get_ydata().min() > 0 and tested.get_ydata()[-1] > tested.get_ydata()[0] > 0
