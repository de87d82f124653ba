import csv
import json
import threading
from pathlib import Path

import imageio.v2 as imageio
import numpy as np
import pytest
from helpers import ENGINES, assert_same_run

import quadruped
from quadruped.course import TOP_LEVELS
from quadruped.env import QuadrupedEnv
from quadruped.runs.course_test import attempt, world_at

pytestmark = pytest.mark.usefixtures("in_mujoco")


@pytest.fixture
def a_short_course(monkeypatch):
    for kind in TOP_LEVELS:
        monkeypatch.setitem(TOP_LEVELS, kind, 1)
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 1.0)
    monkeypatch.setattr("quadruped.runs.course_test.TRIES", 1)
    monkeypatch.setattr("quadruped.runs.course_test.LEAST_PASSES", 1)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("kind", "easy", "hard"),
    [("step", 0.06, 0.45), ("stairs", 0.06, 0.45), ("blocks", 0.09, 0.9), ("ramp", 6, 42), ("push", 1.5, 15)],
)
def test_a_trot_passes_a_low_obstacle_and_fails_a_high_one(engine, kind, easy, hard):
    run = quadruped.load("strider")
    for size, is_passed in ((easy, True), (hard, False)):
        env = run.make_env(engine=engine, world=world_at(run.config.world, kind, size))
        assert list(attempt(kind, size, None, env, run.policy, 0))[-1] is is_passed


def test_a_figure_is_the_last_level_before_the_first_that_fails_three_tries_of_ten(monkeypatch):
    failures = {0.03: 2, 0.06: 0, 0.09: 3, 0.12: 0}

    def scripted(kind, size, command, env, policy, number):
        return [number >= failures.get(size, 10) if kind == "step" else kind == "ramp"]

    monkeypatch.setattr("quadruped.runs.course_test.attempt", scripted)
    figures = quadruped.course_test(lambda observation: np.zeros(8))
    assert figures == {"step_legs": 0.06, "stairs_legs": 0, "blocks_legs": 0, "ramp_deg": 45, "push_legs_s": 0}


def test_workers_give_the_same_figures_and_take_a_lambda(a_short_course, monkeypatch):
    monkeypatch.setattr("quadruped.runs.course_test.KINDS", ("step", "push"))
    lock = threading.Lock()  # which cannot be sent to a worker
    for policy in (lambda observation: np.zeros(8), lambda observation: np.zeros(8) * lock.locked()):
        assert quadruped.course_test(policy, workers=2) == {"step_legs": 0, "push_legs_s": 0.75}


def test_the_figures_are_printed_kept_reported_and_filmed(cli, a_short_course):
    quadruped.train("strider", "cpg", minutes=0.2, out="run")
    assert cli.json("evaluate", "run", "--course", "--drive", -0.2, 0, 0)["course"]["step_legs"] == 0
    assert not Path("run/course.json").exists()
    assert "0.03 leg lengths (5 mm)" in cli("evaluate", "run", "--course")
    assert json.loads(Path("run/course.json").read_text())["ramp_deg"] == 3
    cli("report", "run")
    assert "0.03 leg lengths (5 mm)" in Path("run/report.html").read_text()
    frames = np.array(imageio.mimread(quadruped.load("run").record("course.mp4", course=True, size=(96, 72))), int)
    is_sandy = (frames[..., 0] - frames[..., 2] > 15).mean(axis=(1, 2))
    assert is_sandy.max() > 0.3 and is_sandy[-1] < 0.02  # the push is on a bare floor
    assert "Leave out --seconds" in cli.refusal("record", "run", "--course", "--seconds", 2, "--out", "a.mp4")


def test_a_study_is_taken_over_the_course_without_training_again(cli, a_short_course, monkeypatch):
    def here(function, items, *_):
        return ((item, function(item)) for item in items)

    monkeypatch.setattr("quadruped.scripts.compare.map_unordered", here)
    monkeypatch.setattr("quadruped.studies.compare.map_unordered", here)
    command = ["compare", "--agents", "cpg", "--seeds", 1, "--minutes", 0.2, "--out", "study"]
    assert "step legs" not in cli(*command)
    monkeypatch.setattr("quadruped.studies.compare.run_job", None)
    assert "step legs" in cli(*command, "--course")
    (row,) = csv.DictReader(Path("study/results.csv").read_text().splitlines())
    assert row["push_legs_s"] == "0.75"


def test_the_difficulty_rises_for_a_gait_that_copes_and_falls_for_one_that_does_not():
    policy = quadruped.load("strider").policy
    env = QuadrupedEnv("strider", task="drive", world={"terrain": "course"}, episode_s=4.2)
    env.reset(seed=0)
    kinds = set()

    def difficulty_after(episodes, act):
        for _ in range(episodes):
            policy.reset()
            observation, info = env.reset(options={"command": (0.5, 0, 0)})
            terrain = env.episode.conditions.terrain
            kinds.add(terrain.obstacle if terrain else "push" if env.episode.push_m_s else "level")
            has_ended = False
            while not has_ended:
                observation, _, fell, is_time_up, info = env.step(act(observation))
                has_ended = fell or is_time_up
        return info["difficulty"]

    first = difficulty_after(1, policy)
    learned = difficulty_after(18, policy)
    assert first < learned > difficulty_after(18, lambda observation: np.zeros(8))
    assert kinds == {"step", "stairs", "blocks", "ramp", "push", "level"}


def test_a_run_on_the_course_resumes_exactly_and_is_judged_on_the_level(cli):
    arguments = ["--set", "world.terrain=course", "--set", "curve_trials=0"]
    assert "a perfect world" in cli("train", *arguments, "--steps", 400, "--out", "whole")
    cli("train", *arguments, "--steps", 270, "--out", "parts")
    cli("train", "--resume", "parts", "--steps", 400)
    assert_same_run("whole", "parts")
    assert len({row["difficulty"] for row in quadruped.load("whole").progress}) > 2
