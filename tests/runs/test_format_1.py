"""Runs saved in format 1 must open in every later release. Never regenerate the archive."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import quadruped


def test_runs_of_format_1_open_act_as_they_did_and_resume():
    shutil.unpack_archive(Path(__file__).with_name("format-1.tar.xz"))
    expected = json.loads(Path("actions.json").read_text())
    assert len(expected) > 10
    for name, actions in expected.items():
        run = quadruped.load(name)
        observations = np.sin(np.arange(24).reshape(3, 8))
        assert np.array([run.policy(observation) for observation in observations]) == pytest.approx(
            np.array(actions), abs=1e-6
        )
        assert run.policy_at(run.folder.snapshot_steps()[0])(observations[0]).shape == (8,)
        if name != "ppo":
            assert quadruped.train(resume=name, steps=run.steps + 10).steps == run.steps + 10
