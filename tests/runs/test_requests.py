"""A setting is obeyed or refused, and no run is a dead end."""

import math
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from helpers import assert_same_run, saved, start, urdf_text

import quadruped

pytestmark = pytest.mark.usefixtures("in_mujoco")

QUICK = {"curve_trials": 0}


@pytest.fixture(autouse=True)
def _short_gait_tests(monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 0.8)


@pytest.mark.parametrize(
    ("in_file", "options", "steps"),
    [
        ("steps = 7", "--minutes 0.1", 15),
        ("minutes = 0.1", "--steps 7", 7),
        ("steps = 7", "--set minutes=0.1", 15),
        ("", "--set steps=7 --minutes 0.1", 15),
        ("format = 3\nminutes = 40\nsteps = 7", "", 7),
    ],
)
def test_the_last_budget_wins_and_is_the_one_saved(in_file, options, steps, cli):
    cli("train", "--config", saved(in_file, "mine.toml"), *options.split(), "--out", "run")
    config = tomllib.loads(Path("run/config.toml").read_text())
    assert quadruped.load("run").steps == steps
    assert {key: config[key] for key in config.keys() & {"minutes", "steps"}} in ({"steps": 7}, {"minutes": 0.1})


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("train --minutes 1 --steps 5", "twice"),
        ("train --env Pendulum-v1 --steps 5 --set world.friction=0.3", "'world.friction' is for the robot"),
        ("train --env Pendulum-v1 --steps 5 --engine mujoco", "'env.engine' is for the robot"),
        ("train --env Pendulum-v1 --steps 5 --robot strider", "is for the robot"),
        ("train --set world.weak_strength=0.5", "weak_joint"),
        ("train --agent planner --set env.episode_s=1", "episode_s 1.2 or more"),
        ("train --agent cma-es --set agent.poses=8 --set env.episode_s=3", "episode_s 4 or more"),
        ("train --set agent.tilings=4", "'agent.tilings' is for cmac features"),
        ("train --agent q-learning --set agent.critic=cmac --set agent.cuts=3", "grid or clustered features"),
        ("train --set agent.actor=cmac --set agent.recoil=0.5", "a linear actor"),
        ("train --engine mujoco --set env.solver_iterations=50", "for Bullet"),
        ("record crawler --out strip.png --seconds 3", "Leave out --seconds"),
        ("reproduce state-merging --minutes 3", "Leave out --minutes"),
        ("reproduce state-merging --engine mujoco", "Leave out --engine"),
        ("train --out ~nobody_here/x", "not known"),
        ("record crawler --out ~nobody_here/x.mp4", "not known"),
        ("inspect ~nobody_here/x.urdf", "not known"),
        ("evaluate ~nobody_here/x", "not known"),
        ("train --reward math:pi", "no function"),
        ("evaluate crawler --set world.weak_strength=0.5", "weak_joint"),
        ("evaluate crawler --agent planner", "not made with --agent planner"),
        ("evaluate crawler --stress --drive 0 0 1", "Leave out --drive"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(command, words, cli):
    assert words in cli.refusal(*command.split())
    assert not list(Path().iterdir())


def test_the_planner_learns_in_the_shortest_episodes_that_it_takes(monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 8.0)
    settings = QUICK | {"env.episode_s": 1.2}
    assert quadruped.train(agent="planner", minutes=2, engine="mujoco", settings=settings).evaluate().speed_legs_s > 0.5


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (math.nan, "gave nan. "),
        (None, "gave None. "),
        (np.ones(4), r"gave array\(\[1., 1., 1., 1.\]\). "),
        ({}, "gave {}. "),
        ({"fine": 1, "lift": np.float32("inf")}, "for its term 'lift'"),
        ({"text": "1"}, "for its term 'text'"),
        (ZeroDivisionError(), r"test_requests.py, line \d+: ZeroDivisionError"),
    ],
    ids=str,
)
def test_a_bad_reward_stops_training_by_name_and_the_last_save_is_good(bad, words, monkeypatch):
    monkeypatch.setattr("quadruped.runs.loop.CHECKPOINT_INTERVAL_S", 0)
    monkeypatch.setattr("quadruped.runs.loop.MOST_CHECKPOINT_INTERVAL_S", 0)
    calls = []

    def mine(step):
        calls.append(step)
        if len(calls) == 6 and isinstance(bad, Exception):
            raise bad
        return bad if len(calls) == 6 else {"forward": np.float32(step.forward), "fell": np.bool_(step.fell)}

    with pytest.raises(quadruped.InputError, match=f"mine .*{words}"):
        quadruped.train(reward=mine, steps=9, out="run", settings=QUICK)
    assert quadruped.load("run").steps == 5
    quadruped.train(resume="run", reward=mine)
    quadruped.train(reward=mine, steps=9, out="whole", settings=QUICK)
    assert_same_run("run", "whole")


def test_another_environments_nan_is_refused_too(monkeypatch):
    pendulum = type(gymnasium.make("Pendulum-v1").unwrapped)
    monkeypatch.setattr(pendulum, "step", lambda *_: (np.zeros(3, np.float32), math.nan, False, False, {}))
    with pytest.raises(quadruped.InputError, match="reward of nan"), pytest.warns(UserWarning):
        quadruped.train(env="Pendulum-v1", steps=5)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("seed =", 'reward = "quadruped:runs.request.os.system"\nseed ='),
        ("seed =", 'reward = "os.system"\nseed ='),
        ('"actor-critic"', '"quadruped:runs.request.os.system"'),
        ("seed =", 'gymnasium_id = "quadruped.scripts.main:X-v0"\nseed ='),
    ],
)
def test_a_run_names_no_code_beyond_the_built_in_lists(old, new, cli):
    config = quadruped.train(steps=5, out="run").folder.config
    config.write_text(config.read_text().replace(old, new, 1))
    assert "name it again" in cli.refusal("train", "--resume", "run", "--steps", 9)
    assert "name it again" in cli.refusal("train", "--config", config)
    config.write_text(config.read_text().replace("format = 4", ""))
    assert re.search("name it again|for the robot", cli.refusal("train", "--config", config))


def test_a_runs_config_repeats_it_from_anywhere_and_without_the_robots_file(monkeypatch):
    saved(urdf_text(), "robots/mine.urdf")
    first = quadruped.train("robots/mine.urdf", steps=20, out="first", settings={"robot.range": 0.3}).path.resolve()
    quadruped.train("robots/mine.urdf", resume="first")
    saved((first / "config.toml").read_text(), "elsewhere/copy.toml")
    monkeypatch.chdir("elsewhere")
    assert_same_run(first, quadruped.train(config="copy.toml").path)
    shutil.rmtree("../robots")
    assert_same_run(first, quadruped.train(config=first / "config.toml").path)


@pytest.mark.parametrize("left", [["robot/.partial-meshes.npz"], ["robot", "state.npz", ".partial-progress.csv"]])
def test_a_folder_whose_first_save_was_cut_short_is_used_again(left, cli):
    def stop(trainer):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        quadruped.train(out="begun", on_start=stop)
    Path("run").mkdir()
    for name in left:
        shutil.move(f"begun/{name}", "run") if Path("begun", name).exists() else saved("", f"run/{name}")
    assert "with --out" in cli.refusal("train", "--resume", "run")
    assert quadruped.train(steps=5, out="run").steps == 5
    Path("run/config.toml").unlink()
    assert "never overwritten" in cli.refusal("train", "--out", "run")


def with_a_small_disk(limit_bytes, *arguments):
    resource = pytest.importorskip("resource")
    process = start(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit_bytes,) * 2))
    return process.communicate()[1], process.returncode


def test_a_full_disk_at_the_first_save_is_no_dead_end():
    assert with_a_small_disk(2000, "train", "--out", "run")[1] == 1
    assert quadruped.train(steps=5, out="run").steps == 5


def test_a_video_on_a_full_disk_gets_one_plain_line():
    message, status = with_a_small_disk(
        300_000, "record", "crawler", "--out", "gait.gif", "--seconds", 60, "--engine", "mujoco"
    )
    assert (message, status) == ("error: gait.gif could not be written. The disk may be full.\n", 1)
    assert not list(Path().iterdir())


def test_a_run_that_cannot_be_written_to_still_gets_its_stress_test(cli, monkeypatch):
    def read_only(path, *_, **__):
        raise OSError(30, "Read-only file system", str(path))

    quadruped.train(steps=5, out="run")
    monkeypatch.setattr("quadruped.runs.stress.RANDOM_WORLDS", 1)
    monkeypatch.setattr("quadruped.runs.stress.LADDERS", {})
    monkeypatch.setattr(Path, "touch", read_only)
    assert "of 1 random worlds" in cli("evaluate", "run", "--stress") and not Path("run/stress.json").exists()


@pytest.mark.parametrize("name", ["robot/robot.json", "robot/meshes.npz", "state.npz", "progress.csv", "robot"])
def test_a_users_own_file_is_not_taken_for_a_first_save(name, cli):
    mine = saved("mine", f"folder/{name}")
    assert "never overwritten" in cli.refusal("train", "--out", "folder") and mine.read_text() == "mine"


@pytest.mark.parametrize("command", ["train --out {}", "compare --out {}", "new {}/robot.urdf"])
def test_a_path_through_a_missing_folder_is_the_place_where_it_ends(command, cli):
    mine = [saved("mine", f"folder/{name}") for name in ("results.csv", "robot.urdf")]
    cli.refusal(*command.format("nowhere/../folder").split())
    assert set(Path().resolve().rglob("*.*")) == set(mine) and {path.read_text() for path in mine} == {"mine"}


def test_a_run_that_was_saved_with_an_unused_setting_still_opens_and_repeats():
    config = quadruped.train(steps=5, out="run").folder.config
    config.write_text(config.read_text().replace("[env]", "[env]\nsolver_iterations = 40"))
    assert quadruped.train(resume="run", steps=9).steps == quadruped.train(config=config).steps == 9


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"seed": 1}, "with seed = 1, and not 0"),
        ({"robot": "strider"}, "on another robot"),
        ({"agent": "planner"}, "agent.name = planner"),
        ({"settings": {"world.friction": 0.5}}, "world.friction"),
    ],
    ids=str,
)
def test_another_runs_state_is_refused(other, words, cli):
    quadruped.train(steps=5, out="run")
    shutil.copy(quadruped.train(steps=5, **other).folder.state, "run")
    assert words in cli.refusal("evaluate", "run") and words in cli.refusal("train", "--resume", "run")


def test_a_gait_is_not_played_on_a_task_that_it_would_misread():
    posing, driven = quadruped.train(steps=5), quadruped.load("crawler")
    for run, changes in ((posing, {"imu": True}), (posing, {"task": "drive"}), (driven, {"imu": True})):
        with pytest.raises(quadruped.InputError, match="was trained with"):
            run.evaluate(**changes)
    with pytest.raises(quadruped.InputError, match="observations of 11 numbers"):
        quadruped.evaluate(posing.policy, imu=True)
    with pytest.raises(quadruped.InputError, match=r"every 0\.02 s"):
        driven.evaluate(period_s=0.04)
    assert posing.evaluate(period_s=0.2, imu=False) != posing.evaluate()


def test_the_users_modules_are_found_in_the_current_folder_first(cli):
    saved("def f(step):\n    return 1.0\n", "test.py")
    saved("import gymnasium\ngymnasium.register('Mine-v0', 'quadruped.grid_world:GridWorld')\n", "mine.py")
    for options in ("--reward test:f --engine mujoco", "--env mine:Mine-v0 --agent q-learning"):
        command = [Path(sys.executable).with_name("quadruped"), "train", "--steps", "3", *options.split()]
        assert "ean return" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    saved("def f(step):\n    return 1.0\n", "json.py")
    assert "Rename" in cli.refusal("train", "--reward", "json:f")


def test_ppo_without_its_library_gives_the_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    assert 'pip install -e ".[ppo]"' in cli.refusal("train", "--agent", "ppo", "--set", "env.task=drive")
