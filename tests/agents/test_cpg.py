import numpy as np
import pytest
from helpers import assert_same_run, driven, saved, velocity

import quadruped
from quadruped import defaults
from quadruped.agents.cpg.loop import first_guess
from quadruped.agents.cpg.search import LoopSearch
from quadruped.physics import engine_named
from quadruped.runs.gait_test import gait_test

ROBOTS = ["crawler", "strider"]
QUICK = {"curve_trials": 0, "env.engine": "mujoco"}
SENSING = QUICK | {"env.imu": True, "world.payload": 0.1}


@pytest.mark.parametrize("seed", range(3))
def test_the_search_climbs_a_known_function_to_where_it_holds_for_any_servo(seed):
    rng = np.random.default_rng(seed)
    peak = np.array([2.0, -1.5, 1.0, 0.0, 0.0, 0.0])
    search = LoopSearch(len(peak), 1.0, rng)
    for _ in range(150):
        point, spin_up_level = search.candidate, rng.uniform(-1, 1)
        score = -np.sum((point - peak) ** 2) + 3 * spin_up_level * point[3] + rng.normal(0, 0.1)
        search.tell(spin_up_level, -np.inf if point[4] > 1.5 else score)
    assert np.linalg.norm(search.best - peak) < 0.4 * np.linalg.norm(peak)


@pytest.mark.parametrize("robot", ROBOTS)
def test_it_learns_a_fast_gait_from_a_poor_first_guess(robot, monkeypatch):
    def poor_guess(*arguments):
        return first_guess(*arguments)._replace(stride=0.15, lift=0.08)

    monkeypatch.setattr("quadruped.agents.cpg.primitive.first_guess", poor_guess)
    untrained, trained = (
        quadruped.train(robot, "cpg", seed=2002, minutes=minutes, settings=QUICK) for minutes in (0.2, 3)
    )
    before, after = (gait_test(run.make_env(), run.policy, 1) for run in (untrained, trained))
    assert after.walks and after.speed_legs_s > max(2, 1.5 * before.speed_legs_s)


@pytest.fixture(scope="module")
def controller(tmp_path_factory):
    """A whole one, which has just been trained."""
    return quadruped.train(agent="cpg", minutes=10, settings=SENSING, out=tmp_path_factory.mktemp("whole"))


def test_a_new_gait_obeys_blended_commands_better_for_having_tried_blends(controller):
    def mean_error(policy):
        shares = np.random.default_rng(0).uniform(-0.8, 0.8, (12, 3))
        commands = np.array([policy.limits.command_at(share) for share in shares])
        with controller.make_env() as env:
            made = [velocity(steps[60:]) for steps in driven(env, policy, *((command, 3) for command in commands))]
        return np.mean(np.abs(made - commands)[:, ::2] / policy.limits.towards(commands)[:, ::2])

    repertoire = controller.learner().repertoire
    repertoire.model.departures[:] = 0  # as if every blend did the mean of its parts
    assert mean_error(controller.policy) < min(0.08, 0.8 * mean_error(repertoire.policy()))


def test_a_resumed_run_ends_where_an_unbroken_one_does(controller):
    """The breaks fall in a survey, a search, a validation, the slow gait's and the map."""
    quadruped.train(agent="cpg", minutes=0.05, settings=SENSING, out="parts")
    for minutes in (1, 1.7, 7.5, 9.6, 10):
        quadruped.train(resume="parts", minutes=minutes)
    assert_same_run(controller.path, "parts")


def test_it_honours_a_users_reward(cli, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    saved("def crouch(step):\n    return step.forward - step.lifts.max()\n", "low.py")
    gaits = [
        quadruped.train(agent="cpg", minutes=3, reward=reward, settings=QUICK).evaluate()
        for reward in (None, "low:crouch")
    ]
    assert gaits[1].foot_lift_legs < 0.5 * gaits[0].foot_lift_legs


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_bundled_gait_is_clean_and_obeys(robot, cli):
    top = cli.json("evaluate", robot)
    limits = top["limits"]
    assert top["clean"] and top["speed_legs_s"] > 3
    assert limits["backward_m_s"] > limits["forward_m_s"] / 2 and limits["turn_rad_s"] >= 0.8
    command = (-0.5 * limits["backward_m_s"], 0, 0.4 * limits["turn_rad_s"])
    made = cli.json("evaluate", robot, "--drive", *command)
    assert made["forward_m_s"] == pytest.approx(command[0], abs=0.1 * limits["backward_m_s"])
    assert made["turn_rad_s"] == pytest.approx(command[2], abs=0.1 * limits["turn_rad_s"])


def test_a_robot_that_cannot_go_sideways_has_a_limit_of_zero():
    run = quadruped.load("strider")
    assert run.policy.limits.sideways_m_s == 0
    with run.make_env() as env:
        (steps,) = driven(env, run.policy, ((0, 0.3, 0), 2))
    assert np.ptp([step.action for step in steps[50:]], axis=0).max() == 0


def test_a_command_along_an_axis_that_it_lacks_does_not_slow_the_others():
    assert quadruped.load("crawler").evaluate(drive=(0.2, 50, 0), engine="mujoco").forward_m_s > 0.17


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_command_that_is_no_number_leaves_no_trace(bad):
    policy = quadruped.load("crawler").policy
    commands = [(0.3, 0, 0)] * 20 + [(bad, 0, bad)] + [(0.3, 0, 0)] * 50
    actions = np.array([policy(np.append(np.zeros(8), command)) for command in commands])
    assert np.isfinite(actions).all() and np.ptp(actions[-20:]) > 0.1


def test_a_command_past_the_limits_is_scaled_down():
    policy = quadruped.load("crawler").policy
    within = np.array(policy.limits.command_at((1.0, 0.0, 0.5)))

    def actions(command):
        policy.reset()
        return [policy(np.append(np.zeros(8), command)) for _ in range(100)]

    np.testing.assert_allclose(actions(3 * within), actions(within), atol=1e-6)


@pytest.mark.parametrize("robot", ROBOTS)
def test_it_changes_command_without_a_jolt_or_a_fall_and_then_stands_still(robot):
    run = quadruped.load(robot)
    limits = run.policy.limits
    shares = [(1, 0, 0), *np.random.default_rng(0).uniform(-1, 1, (12, 3)), (1, 0, 0), (0, 0, 0)]
    with run.make_env() as env:
        legs = list(driven(env, run.policy, *((limits.command_at(share), 2) for share in shares)))
    steps = [step for leg in legs for step in leg]
    assert not any(step.fell for step in steps)
    assert np.abs(velocity(legs[-1][50:])).max() < 0.01
    cycles = run.policy.mixer.cycles
    steady = (
        np.abs(cycles - np.roll(cycles, 1, axis=1)).max() * cycles.shape[1] * run.policy.mixer.cycles_hz.max() * 0.02
    )
    assert np.abs(np.diff([step.action for step in steps], axis=0)).max() < 1.2 * steady
    angles_rad = np.array([step.angles for step in steps[::3]])
    assert not engine_named(defaults.ENGINE).touching_bodies(run.robot, angles_rad, 0.0)


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("forward", [1.0, -0.5])
def test_with_an_imu_it_holds_its_heading(robot, forward):
    """A gait learns nothing from its readings, so the bundled one stands in for a long run."""
    run = quadruped.train(start_from=robot, steps=1, settings={"env.imu": True, "curve_trials": 0})
    policy = run.policy
    with run.make_env(world={"offset_rad": 0.02}) as env:
        command = policy.limits.command_at((forward, 0, 0))
        legs = driven(env, policy, (command, 2), (command, 6))
        next(legs)
        env.shove(0.6)
        headings_rad = [step.heading for step in next(legs)]
    assert headings_rad[0] > 0.4 and abs(np.mean(headings_rad[-25:])) < 0.1


@pytest.mark.parametrize(
    "options", ["--env Pendulum-v1 --steps 9", "--set env.task=straight", "--set env.period_s=0.4"]
)
def test_it_refuses_what_it_cannot_learn(options, cli):
    assert "Leave" in cli.refusal("train", "--agent", "cpg", *options.split())
