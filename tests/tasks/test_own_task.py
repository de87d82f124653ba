"""The manual's task, and faulty ones."""

import csv
import importlib
import re
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from helpers import ROOT, saved, trot

import quadruped

pytestmark = pytest.mark.usefixtures("in_mujoco")

ID = "quadruped:Quadruped-v0"
NAMED = ("--task", "to_point:ToPoint")
EXAMPLE = re.search(r"```python\n(.*?)```", (ROOT / "docs/tasks.md").read_text(), re.S)[1]


@pytest.fixture
def to_point(monkeypatch):
    saved(EXAMPLE, "to_point.py")
    monkeypatch.syspath_prepend(Path.cwd())
    yield importlib.import_module("to_point").ToPoint
    sys.modules.pop("to_point", None)


def test_an_episode_ends_at_the_point(to_point):
    env, policy = gymnasium.make(ID, task=to_point), trot()
    observation, _ = env.reset(seed=0, options={"command": (0.8, 0.1)})
    assert observation.shape == (17,) and observation[8] > 0
    rewards, terminated = [], False
    while not terminated and len(rewards) < 20:
        observation, reward, terminated, _, info = env.step(policy(observation))
        rewards.append(reward)
    assert info["ending_arrived"] and not info["ending_fell"] and info["reward_arrival"] == 5
    assert np.hypot(*(info["position"][:2] - (0.8, 0.1))) < 0.25 and sum(rewards) > 7


def test_the_same_class_runs_in_a_batch(to_point):
    envs, env = gymnasium.make_vec(ID, 3, task=to_point), gymnasium.make(ID, task=to_point)
    envs.reset(seed=0)
    env.reset(seed=2)
    for actions in np.random.default_rng(0).uniform(-1, 1, (3, 3, 8)):
        (observations, rewards, *_), (observation, reward, *_) = envs.step(actions), env.step(actions[2])
        assert [*observations[2], rewards[2]] == pytest.approx([*observation, reward], abs=1e-6)


def test_every_command_takes_it_and_none_imports_it_unasked(to_point, cli):
    out = cli("train", *NAMED, "--minutes", 0.5, "--out", "run")
    assert "its mean return is" in out and "Of 5 episodes" in out
    cli("train", *NAMED, "--resume", "run", "--minutes", 1)
    assert sum(cli.json("evaluate", "run", *NAMED)["endings"].values()) == 5
    cli("record", "run", *NAMED, "--seconds", 0.2, "--out", "gait.gif")
    cli("report", "run", *NAMED)
    assert "its mean return is" in Path("run/report.html").read_text()

    del sys.modules["to_point"]
    quadruped.load("run")
    for command in (["evaluate", "run"], ["report", "run"], ["train", "--resume", "run", "--minutes", 2]):
        assert "--task" in cli.refusal(*command)
    assert "to_point" not in sys.modules


def test_a_study_compares_returns(to_point, cli):
    cli("compare", *NAMED, "--seeds", 2, "--minutes", 0.2, "--workers", 1, "--out", "study")
    rows = list(csv.DictReader(Path("study/results.csv").read_text().splitlines()))
    assert len({float(row["mean_return"]) for row in rows}) == 2 and not any(row["error"] for row in rows)
    assert "return" in Path("study/report.html").read_text()


@pytest.mark.parametrize(
    ("methods", "words"),
    [
        ({"reward": quadruped.Task.reward}, "has no reward"),
        ({"reward": lambda self, state: {"odd": state.position}}, r"shape \(1, 3\) for 'odd'"),
        ({"reward": lambda self, state: {"odd": np.nan}}, "finite"),
        ({"reward": lambda self, state: 1.0}, "dict"),
        ({"endings": lambda self, state: state.no_such}, "line .* AttributeError"),
        ({"observe": lambda self, state: {"gyro": state.gyro}}, "name of a sensor"),
    ],
)
def test_a_faulty_task_is_told_of(methods, words):
    task = type("Faulty", (quadruped.Task,), {"reward": lambda self, state: {"up": state.height}} | methods)
    with pytest.raises(quadruped.InputError, match=words):
        env = gymnasium.make(ID, task=task)
        env.reset(seed=0)
        env.step(np.zeros(8))


def test_any_policy_is_tested_and_shown_in_its_own_environment(monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 4.0)
    monkeypatch.setattr("quadruped.runs.stress.RANDOM_WORLDS", 2)
    monkeypatch.setattr("quadruped.runs.stress.LADDERS", {})
    gait, sizes = trot(), set()

    def policy(observation):
        sizes.add(len(observation))
        return gait(observation)

    trained_in = {"observe": ["gyro", "speeds"]}
    assert quadruped.evaluate(policy, **trained_in).walks
    assert quadruped.stress_test(policy, **trained_in)
    assert quadruped.record(policy, "gait.gif", 0.2, **trained_in).stat().st_size > 10_000
    quadruped.play(policy, 0.2, port=0, **trained_in)
    assert sizes == {11}
