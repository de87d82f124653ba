"""These need the baselines extra. `.ci/run` installs it for them, apart from the README's test command."""

import warnings

import gymnasium
import numpy as np
import pytest

import quadruped

checker = pytest.importorskip("stable_baselines3.common.env_checker")


def test_the_environment_passes_their_checker_without_warnings():
    with warnings.catch_warnings(action="error"):
        checker.check_env(gymnasium.make("quadruped:Quadruped-v0"))


@pytest.mark.parametrize("agent", ["sac", "ppo"])
def test_the_stored_policy_is_the_librarys(agent):
    trainers = []
    run = quadruped.train(agent=agent, steps=300, on_start=trainers.append)
    for observation in np.random.default_rng(0).uniform(-1, 1, (5, 8)).astype(np.float32):
        expected = trainers[0].agent.model.predict(observation, deterministic=True)[0]
        assert quadruped.load(run.path).policy(observation) == pytest.approx(expected, abs=1e-5)
