"""These need the ppo extra. `.ci/run` installs it for them, apart from the README's test command."""

import runpy
import shutil
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from helpers import ROOT, driven, needs_posix, start, tensorboard_scalars, velocity, wait_until

import quadruped
from quadruped import defaults
from quadruped.files import read_arrays

checker = pytest.importorskip("stable_baselines3.common.env_checker")


@pytest.mark.parametrize("task", ["straight", "drive"])
def test_the_environment_passes_their_checker_without_warnings(task):
    with warnings.catch_warnings(action="error"):
        checker.check_env(gymnasium.make("quadruped:Quadruped-v0", task=task))


DRIVE = {"env.task": "drive", "curve_trials": 0}
SMALL = DRIVE | {"agent.copies": 40, "agent.width": 16}


def test_sacs_stored_policy_is_the_librarys():
    trainers = []
    run = quadruped.train(agent="sac", steps=300, on_start=trainers.append)
    for observation in np.random.default_rng(0).uniform(-1, 1, (5, 8)).astype(np.float32):
        expected = trainers[0].agent.model.predict(observation, deterministic=True)[0]
        assert quadruped.load(run.path).policy(observation) == pytest.approx(expected, abs=1e-5)


def test_ppos_stored_policy_is_the_librarys_with_its_normalisation_and_is_symmetric():
    trainers = []
    run = quadruped.train(agent="ppo", steps=600, on_start=trainers.append)
    model, mirror = trainers[0].agent._training.model, run.robot.mirror
    for observation in np.random.default_rng(0).uniform(-1, 1, (5, 8)).astype(np.float32):
        expected = model.predict(model.env.normalize_obs(observation), deterministic=True)[0]
        assert run.policy(observation) == pytest.approx(expected, abs=1e-4)
        assert run.policy(mirror(observation)) == pytest.approx(mirror(expected), abs=1e-4)


def test_sac_trains_on_the_drive_task_and_exports_but_does_not_resume(cli):
    run = quadruped.train(agent="sac", steps=300, settings=DRIVE)
    cli("export", run.path, "--format", "python", "--out", "gait.py")
    gait = runpy.run_path("gait.py")["Gait"]()
    gait.drive(0.2, 0.0, -0.4)
    observation = np.append(run.robot.action_for(run.robot.stance_rad), (0.2, 0.0, -0.4))
    assert gait.step(run.robot.stance_rad) == pytest.approx(run.robot.angles_rad(run.policy(observation)), abs=1e-5)
    assert "--from" in cli.refusal("train", "--resume", run.path, "--steps", 400)


def test_ppo_learns_to_obey_commands_from_nothing():
    run = quadruped.train(agent="ppo", minutes=200, settings=DRIVE | {"first_snapshot_minutes": 0.1})
    assert run.config.env.engine == "mujoco" and run.steps == 600_000

    def made(policy):
        """As shares of what it is asked for."""
        commands = [policy.limits.command_at(shares) for shares in 0.7 * np.array([(1, 0, 0), (-1, 0, 0), (0, 0, 1)])]
        with run.make_env() as env:
            walks = driven(env, policy, *((command, 5) for command in commands))
            return [velocity(steps[75:]) @ c / np.dot(c, c) for steps, c in zip(walks, commands)]

    assert np.abs(made(run.policy_at(run.moments[0]))).max() < 0.25
    assert made(run.policy) == pytest.approx([1, 1, 1], abs=0.35)


def test_ppo_corrects_a_cpg_gait_on_the_course_and_plays_with_no_pytorch(cli):
    cli(
        "train", "--from", "crawler", "--agent", "ppo", "--set", "world.terrain=course", "--minutes", 20, "--out", "run"
    )
    run = quadruped.load("run")
    assert run.config.env.observe == ("angles", "speeds", "roll", "pitch", "heading", "gyro")
    assert run.progress[-1]["difficulty"] > 0
    assert run.evaluate().foot_lift_legs > 1.3 * quadruped.load("crawler").evaluate().foot_lift_legs
    script = (
        "import sys; sys.modules['stable_baselines3'] = None; import quadruped; run = quadruped.load('run');"
        "assert run.evaluate().walks; run.export('onnx', 'gait.onnx'); run.export('c', 'sketch');"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@needs_posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_ppo_resumes_with_its_optimiser_and_its_course(stop):
    options = [word for key, value in SMALL.items() for word in ("--set", f"{key}={value}")]
    with start("train", "--agent", "ppo", *options, "--set", "world.terrain=course", "--out", "run") as training:
        wait_until(lambda: Path("run/config.toml").exists() and quadruped.load("run").steps > 10_000)
        training.send_signal(getattr(signal, stop))
        training.communicate()
    before, steps = read_arrays(Path("run/state.npz")), quadruped.load("run").steps
    assert before["agent.learned.optimiser.0.step"] > 0

    assert quadruped.train(resume="run", steps=steps + 7).steps == steps + 7  # which is too few for an update
    after = read_arrays(Path("run/state.npz"))
    for name in before:
        if name.startswith(("agent.learned.optimiser", "agent.learned.actor", "agent.learned.critic", "course.front")):
            np.testing.assert_array_equal(after[name], before[name], err_msg=name)
    quadruped.train(resume="run", steps=steps + 6500, tensorboard=True)
    last = read_arrays(Path("run/state.npz"))
    assert last["agent.learned.optimiser.0.step"] > before["agent.learned.optimiser.0.step"]
    assert {"reward/track", "reward/tilt", "curve/difficulty"} <= tensorboard_scalars("run").keys()


class Swing(quadruped.Task):
    is_smooth = True
    sensors = ("angles", "gravity")

    def reward(self, state):
        return {"swing": state.angles[:, 0]}


def test_ppo_learns_a_task_of_ones_own():
    settings = {"env.episode_s": 2, "agent.copies": 50, "first_snapshot_minutes": 0.1, "curve_trials": 0}
    run = quadruped.train(agent="ppo", task=Swing, steps=40_000, settings=settings)
    untrained = quadruped.evaluate(run.policy_at(run.moments[0]), task=Swing, episode_s=2, engine="mujoco")
    assert abs(untrained.mean_return) < 1 and run.evaluate().mean_return > 6


def test_ppo_drives_by_a_reward_of_ones_own():
    def backwards(step):
        return -100 * step.forward

    run = quadruped.train(agent="ppo", reward=backwards, steps=60_000, settings=DRIVE)
    assert run.evaluate().path_speed_m_s < -0.03


@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_they_train_on_another_environment(agent):
    run = quadruped.train(agent=agent, env="Pendulum-v1", steps=450)
    assert run.progress[-1]["episodes"] == 2 and abs(run.policy(np.ones(3))[0]) <= 2


def test_a_study_with_ppo_gives_all_agents_its_engine(cli):
    options = ("--agents", "cpg,ppo", "--set", "env.task=drive", "--seeds", 1, "--minutes", 0.5, "--workers", 1)
    cli("compare", *options, "--out", "study")
    assert [quadruped.load(path.parent).config.env.engine for path in Path("study").rglob("config.toml")] == [
        "mujoco"
    ] * 2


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
        assert ours == pytest.approx(theirs, rel=0.05, abs=0.02)  # ppo's normalisation has seen three more steps


def test_an_earlier_ppo_run_seeds_a_new_one(cli):
    shutil.unpack_archive(ROOT / "tests/runs/format-1.tar.xz")
    assert "--from" in cli.refusal("train", "--resume", "ppo", "--engine", defaults.ENGINE, "--steps", 10**6)
    old, new = quadruped.load("ppo"), quadruped.train(start_from="ppo", steps=3, engine="mujoco")
    assert new.policy(np.full(8, 0.3)) == pytest.approx(old.policy(np.full(8, 0.3)), abs=1e-4)


def test_a_saved_ppo_run_resumes():
    shutil.unpack_archive(ROOT / "tests/runs/format-6.tar.xz")
    steps = quadruped.load("ppo").steps + 100
    assert quadruped.train(resume="ppo", steps=steps).steps == steps
