"""That the benchmark runs and adds up. How fast anything is, is no matter for a test."""

import pytest

import quadruped
from quadruped import defaults
from quadruped.benchmark.learning import FIRST_SEED, PLANNER


def test_it_times_a_peer(cli, monkeypatch):
    monkeypatch.setattr("quadruped.benchmark.simulation.SIMULATED_S", 2.0)
    first = cli.json("benchmark", "--only", "simulation", "--robot", "crawler")["simulation"][0]
    assert first["peer"] == ("textbook loop" if defaults.HAS_BULLET else "Gymnasium Ant-v5")
    assert first["times better"] == pytest.approx(first["ours"] / first["theirs"])


def test_the_time_to_walk_is_a_budget_at_which_the_robot_walks(cli, monkeypatch):
    for name, value in {"OURS": (PLANNER,), "ACTOR_CRITIC": PLANNER, "PEERS": (), "ROUNDS": 1}.items():
        monkeypatch.setattr(f"quadruped.benchmark.learning.{name}", value)
    rows = cli.json("benchmark", "--only", "learning", "--seeds", 1)["learning"]
    minutes, saved_s, ended_s = (row["ours"] for row in rows[:3])
    assert quadruped.train(agent="planner", seed=FIRST_SEED, minutes=minutes).evaluate().walks
    assert 0 < saved_s < ended_s


def test_it_counts_steps_alone_and_in_a_batch(cli, monkeypatch):
    for name, value in {"ACTIONS": 60, "COPIES": 2, "MANY_COPIES": 4, "BATCH_STEPS": 8}.items():
        monkeypatch.setattr(f"quadruped.benchmark.stepping.{name}", value)
    rows = cli.json("benchmark", "--only", "stepping")["stepping"]
    assert {row["peer"] for row in rows} == {"Gymnasium Ant-v5", "the bare mujoco.batch", "one thread"}
    assert all(row["times better"] == pytest.approx(row["ours"] / row["theirs"]) for row in rows)


def test_it_counts_steps_on_each_terrain(cli, monkeypatch):
    for name, value in {"ACTIONS": 110, "BATCH_STEPS": 4}.items():
        monkeypatch.setattr(f"quadruped.benchmark.stepping.{name}", value)
    for name, value in {"COPIES": 2, "MAP_PIXELS": 20, "POSES": 2, "defaults.ENGINES": ["mujoco"]}.items():
        monkeypatch.setattr(f"quadruped.benchmark.terrain.{name}", value)
    monkeypatch.setattr("quadruped.defaults.BUNDLED_ROBOTS", [])
    rows = cli.json("benchmark", "--only", "terrain")["terrain"]
    assert {row["peer"] for row in rows} == {"level", "blocks", "a height map"}
    assert all(row["times better"] == pytest.approx(row["ours"] / row["theirs"]) for row in rows)
