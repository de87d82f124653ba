"""Runs saved by a release must open in every later one. Never regenerate an archive."""

import csv
import json
import shutil
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

import quadruped
from quadruped.agents.saved import Saved
from quadruped.files import read_arrays, write_arrays
from quadruped.physics import is_installed

OBSERVATIONS = np.sin(np.arange(24).reshape(3, 8))
# Where a restored learner holds what formats 1 and 2 stored, wherever that is not under the same name.
MOVED = {
    "critic.weights": "critic.w",
    "advantage": "u",
    "model.nudges": "model.perturbations",
    "model.worths": "model.scores",
    "finalists.trims": "finalists.corrections",
    "finalists.proofs": "finalists.episodes",
    "finalists.forwards": "finalists.straight_scores",
    "proof_steps": "validation_steps",
    "proving": "validating",
    "nudge": "perturbation",
    "travel.steps": "rollout.steps",
    "travel.forward": "rollout.reward",
    "travel.turn_rad": "rollout.turn_rad",
    "travel.tilt_squared": "rollout.tilt_squared",
    "travel.fell": "rollout.fell",
    "candidates": "search.candidates",
    "worths": "search.scores",
    "search._mean": "search.mean",
    "search._sigma": "search.first_sigma",
    "search._C": "search.first_covariance",
}
# Copies of settings, scratch values, and the parts of cma-es's search that begin anew.
NOT_KEPT = {"class", "numbers", "values", "shifts", "rate", "discount", "eligibility", "heading_index", "progress"}
NOT_KEPT |= {"sigma_min", "sigma_start", "sigma_max", "chosen", "entropy", "_B", "_D", "_p_sigma", "_pc", "_g"}


def observations_for(run):
    command = [0.2, 0.0, 0.3] if run.config.env.task == "drive" else []
    size = 22 if run.config.env.observe else 8
    return [np.append(np.resize(observation, size), command) for observation in OBSERVATIONS]


def unpacked(number):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{number}.tar.xz"))
    return sorted(config.parent.name for config in Path().glob("*/config.toml"))


@pytest.mark.parametrize(("number", "count"), [(1, 11), (2, 3), (3, 4), (4, 4), (5, 2), (6, 1)])
def test_saved_policies_act_as_they_did(number, count):
    unpacked(number)
    expected = json.loads(Path("actions.json").read_text())
    assert len(expected) >= count
    for name, actions in expected.items():
        run = quadruped.load(name)
        played = [run.policy(observation) for observation in observations_for(run)]
        assert np.array(played) == pytest.approx(np.array(actions), abs=1e-6)


@pytest.mark.parametrize("number", [1, 2])
def test_restored_learners_hold_the_arrays_that_were_saved(number):
    for name in set(unpacked(number)) - {"ppo"}:
        learner = quadruped.load(name).learner()
        compared = 0
        for key, array in read_arrays(Path(name, "state.npz")).items():
            part, _, path = key.partition(".")
            if part != "agent" or path.rpartition(".")[2] in NOT_KEPT:
                continue
            if path == "rng.generator":
                generator = learner.search.rng if name == "cma-es" else learner.rng
                assert generator.bit_generator.state == json.loads(array.item())
            else:
                np.testing.assert_array_equal(attrgetter(MOVED.get(path, path))(learner), array, err_msg=key)
            compared += 1
        assert compared >= 10


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5])
def test_saved_runs_resume_and_keep_their_snapshots_and_rows(number):
    for name in set(unpacked(number)) - {"ppo"}:
        old = quadruped.load(name)
        first = old.folder.snapshot_steps()[0]
        observation = observations_for(old)[0]
        action = old.policy_at(first)(observation)
        first_row = old.progress[0]
        engine = None if is_installed(old.config.env.engine) else "mujoco"
        resumed = quadruped.train(resume=name, engine=engine, steps=old.steps + 10)
        assert (resumed.steps, resumed.config.format) == (old.steps + 10, 6)
        assert resumed.progress[0]["mean_reward"] == first_row["mean_reward"]
        np.testing.assert_array_equal(resumed.policy_at(first)(observation), action)


@pytest.mark.parametrize(
    ("key", "new_key", "value", "words"),
    [
        ("agent.critic.weights", "agent.critic.w", None, "critic lacks 'weights'"),
        (None, "agent.critic.extra", 1.0, "critic has an unknown 'extra'"),
        (None, "agent.critic.weights", np.zeros(255), "not float64[256]"),
        (None, "agent.critic.features.kind", "cmac", "'cmac' in place of a 'grid'"),
        (None, "agent.steps", "many", "'steps' is"),
        ("progress.rows", None, None, "'rows' is missing"),
        (None, "extra", 1.0, "'extra' is unknown"),
        (None, "format", 7, "format 7"),
    ],
)
def test_a_state_that_is_not_as_the_format_has_it_is_refused(key, new_key, value, words, cli):
    path = quadruped.train(steps=60, out="run").folder.state
    arrays = read_arrays(path)
    removed = arrays.pop(key) if key else None
    if new_key:
        arrays[new_key] = np.array(removed if value is None else value)
    write_arrays(path, arrays)
    message = cli.refusal("train", "--resume", "run", "--steps", 70)
    assert "state.npz" in message and words in message


def test_a_policy_or_a_robot_that_lacks_a_part_is_refused(cli):
    run = quadruped.train(steps=5, out="run")
    arrays = read_arrays(run.folder.state)
    del arrays["policy.features.bias"]
    write_arrays(run.folder.state, arrays)
    assert "linear lacks 'bias'" in cli.refusal("evaluate", "run")
    robot = run.folder.robot / "robot.json"
    robot.write_text(robot.read_text().replace('"friction"', '"grip"'))
    assert "'friction' is missing" in cli.refusal("evaluate", "run")


def test_what_cannot_be_stored_is_an_error_and_a_new_name_changes_no_file():
    class Renamed(Saved):
        KIND = "example"
        STORED = ("weights",)
        RENAMED = {"weights": "new_name"}
        new_name = np.arange(3)

    assert Renamed().state().keys() == {"kind", "weights"}
    Renamed.new_name = {"a": 1}
    with pytest.raises(TypeError, match="dict"):
        Renamed().state()


def test_a_run_that_was_saved_with_an_unused_setting_opens():
    unpacked(3)
    config = Path("actor-critic/config.toml")
    config.write_text(config.read_text().replace("tilings = 8", "tilings = 4"))
    assert quadruped.load("actor-critic").learner().settings.tilings == 4


def test_another_runs_state_is_refused_in_an_earlier_format_too(cli):
    unpacked(3)
    shutil.copy("cma-es/state.npz", "actor-critic")
    assert "not that of progress.csv" in cli.refusal("evaluate", "actor-critic")


@pytest.mark.parametrize("number", [3, 4])
def test_an_earlier_cpg_run_seeds_a_new_one_that_has_a_pose(number):
    unpacked(number)
    old = quadruped.load("cpg")
    new = quadruped.train(start_from="cpg", steps=1, engine="mujoco")
    assert not any(old.policy.pose_limits) and new.policy.pose_limits.down_m > 0
    assert new.policy.limits == old.policy.limits
    assert new.policy.mixer.cycles == pytest.approx(old.policy.mixer.cycles, abs=0.004)


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_saved_study_is_reported_and_added_to_and_keeps_its_figures(number, cli):
    def speeds():
        with Path(study, "results.csv").open(newline="") as lines:
            return {row["run"]: row["speed_m_s"] for row in csv.DictReader(lines)}

    shutil.unpack_archive(Path(__file__).with_name("studies-1-to-3.tar.xz"))
    study = f"study-{number}"
    saved = speeds()
    cli("report", study)
    assert "agent.trace=0.5" in Path(study, "report.html").read_text("utf-8")
    cli("compare", "--agents", "cma-es", "--seeds", 1, "--minutes", 0.2, "--workers", 1, "--out", study)
    assert (len(saved), len(speeds())) == (4, 5) and saved.items() < speeds().items()
