"""Runs saved by a release must open in every later one. Never regenerate an archive."""

import json
import shutil
from pathlib import Path

import numpy as np
import pybullet_data
import pytest
from helpers import assert_same_run

import quadruped


@pytest.mark.parametrize(("number", "count"), [(1, 11), (2, 3)])
def test_saved_runs_open_act_as_they_did_and_resume(number, count):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{number}.tar.xz"))
    expected = json.loads(Path("actions.json").read_text())
    assert len(expected) >= count
    for name, actions in expected.items():
        run = quadruped.load(name)
        observations = np.sin(np.arange(24).reshape(3, 8))
        assert np.array([run.policy(observation) for observation in observations]) == pytest.approx(
            np.array(actions), abs=1e-6
        )
        assert run.policy_at(run.folder.snapshot_steps()[0])(observations[0]).shape == (8,)
        if name != "ppo":
            assert quadruped.train(resume=name, steps=run.steps + 10).steps == run.steps + 10


def test_a_run_of_format_1_keeps_the_physics_that_it_learned_in():
    a1 = quadruped.load_robot(Path(pybullet_data.getDataPath(), "a1/a1.urdf"))
    settings = {"curve_trials": 0, "env.solver_iterations": 40}
    quadruped.train(a1, steps=40, settings=settings, out="whole")
    config = quadruped.train(a1, steps=20, settings=settings, out="old").folder.config
    config.write_text(config.read_text().replace("format = 2", "format = 1").replace("solver_iterations = 40", ""))
    quadruped.train(resume="old", steps=40)
    assert_same_run("old", "whole")
    assert quadruped.train(a1, steps=1, out="new").config.env.solver_iterations == 80
