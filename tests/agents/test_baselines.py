"""These need the baselines extra. `.ci/run` installs it for them, apart from the README's test command."""

import runpy
import warnings

import gymnasium
import numpy as np
import pytest

import quadruped

checker = pytest.importorskip("stable_baselines3.common.env_checker")


@pytest.mark.parametrize("task", ["straight", "drive"])
def test_the_environment_passes_their_checker_without_warnings(task):
    with warnings.catch_warnings(action="error"):
        checker.check_env(gymnasium.make("quadruped:Quadruped-v0", task=task))


@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_the_stored_policy_is_the_librarys(agent):
    trainers = []
    run = quadruped.train(agent=agent, steps=300, on_start=trainers.append)
    for observation in np.random.default_rng(0).uniform(-1, 1, (5, 8)).astype(np.float32):
        expected = trainers[0].agent.model.predict(observation, deterministic=True)[0]
        assert quadruped.load(run.path).policy(observation) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_they_train_on_the_drive_task_and_export(agent, cli):
    run = quadruped.train(agent=agent, steps=300, settings={"env.task": "drive"})
    cli("export", run.path, "--format", "python", "--out", "gait.py")
    gait = runpy.run_path("gait.py")["Gait"]()
    gait.drive(0.2, 0.0, -0.4)
    observation = np.append(run.robot.action_for(run.robot.stance_rad), (0.2, 0.0, -0.4))
    assert gait.step(run.robot.stance_rad) == pytest.approx(run.robot.angles_rad(run.policy(observation)), abs=1e-5)


@pytest.mark.parametrize(("agent", "minutes"), [("sac", 15), ("ppo", 60)])
def test_they_learn_to_walk(agent, minutes):
    settings = {"curve_trials": 0, "first_snapshot_minutes": 0.1}
    run = quadruped.train(agent=agent, minutes=minutes, engine="mujoco", settings=settings)
    untrained = quadruped.evaluate(run.policy_at(run.moments[0]), engine="mujoco")
    assert abs(untrained.path_speed_m_s) < 0.01 and run.evaluate().path_speed_m_s > 0.1


@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_they_start_from_their_own_network(agent):
    arguments = {"engine": "mujoco", "settings": {"curve_trials": 0}}
    first = quadruped.train(agent=agent, steps=300, out="first", **arguments)
    second = quadruped.train(start_from="first", steps=3, seed=1, **arguments)
    for theirs, ours in zip(first.policy.weights, second.policy.weights):
        assert ours == pytest.approx(theirs)
