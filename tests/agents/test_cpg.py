import numpy as np
import pytest
from helpers import assert_same_run, saved

import quadruped
from quadruped import defaults
from quadruped.agents.cpg.policy import DrivenPolicy
from quadruped.physics import engine_named
from quadruped.runs.gait_test import gait_test, start_trial

ROBOTS = ["crawler", "strider"]
QUICK = {"curve_trials": 0, "env.engine": "mujoco"}


def driven(env, policy, *legs):
    """The steps of each (command, seconds), one after the other."""
    observation = start_trial(env, policy)
    for command, seconds in legs:
        env.drive(*command)
        steps = []
        for _ in range(round(seconds / env.period_s)):
            observation = env.step(policy(observation))[0]
            steps.append(env.last_step)
        yield steps


def velocity(steps):
    return np.mean([(step.forward, step.sideways, step.turn) for step in steps], axis=0) / steps[0].period


@pytest.mark.parametrize("robot", ROBOTS)
def test_it_learns_a_fast_gait_in_three_minutes(robot):
    run = quadruped.train(robot, "cpg", seed=2002, minutes=3, settings=QUICK)
    with run.make_env(engine=defaults.ENGINE) as env:
        gait = gait_test(env, run.policy, 1)
    assert gait.walks and gait.speed_legs_s > 2


def test_a_resumed_run_ends_where_an_unbroken_one_does():
    """The breaks fall in a survey, a search, a validation and the map."""
    settings = QUICK | {"env.imu": True, "world.payload": 0.1}
    quadruped.train(agent="cpg", minutes=9, settings=settings, out="whole")
    quadruped.train(agent="cpg", minutes=0.05, settings=settings, out="parts")
    for minutes in (1, 1.7, 8.8, 9):
        quadruped.train(resume="parts", minutes=minutes)
    assert_same_run("whole", "parts")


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
    run = quadruped.train(robot, "cpg", steps=1, settings={"env.imu": True, "curve_trials": 0})
    learned = quadruped.load(robot).policy
    policy = DrivenPolicy(
        learned.mixer, learned.limits, learned.efforts, run.policy.command_index, run.policy.heading_index
    )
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
