"""make_vec: Gymnasium's conventions, and the same paths as single environments."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector
from helpers import needs_bullet

import quadruped

ID = "quadruped:Quadruped-v0"
COPIES = 3
SHORT = {
    "task": "drive",
    "episode_s": 1,
    "period_s": 0.2,
    "observe": ["angles", "speeds", "gyro", "contacts", "heights"],
}
ACTIONS = np.random.default_rng(0).uniform(-0.15, 0.15, (14, COPIES, 8)).astype(np.float32)


def steps_of(envs, seed=5):
    return [envs.reset(seed=seed), *(envs.step(actions) for actions in ACTIONS)]


def assert_alike(ours, theirs):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for name in theirs:
            assert_alike(ours[name], theirs[name])
    elif isinstance(theirs, list | tuple) or getattr(theirs, "dtype", None) == np.dtype(object):
        for mine, other in zip(ours, theirs, strict=True):
            assert_alike(mine, other)
    elif theirs is None:
        assert ours is None
    else:
        np.testing.assert_allclose(np.array(ours, float), np.array(theirs, float), atol=1e-5)


@pytest.mark.parametrize("world", [{}, {"randomize": True}], ids=["perfect", "random"])
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_it_gives_what_gymnasiums_own_loop_over_single_environments_gives(mode, world):
    arguments = SHORT | {"engine": "mujoco", "world": world}
    batch = gymnasium.make_vec(ID, COPIES, autoreset_mode=mode, **arguments)
    loop = gymnasium.make_vec(ID, COPIES, "sync", {"autoreset_mode": mode}, **arguments)
    assert (batch.observation_space, batch.action_space) == (loop.observation_space, loop.action_space)
    steps = steps_of(batch)
    assert sum(step[3].all() for step in steps[1:]) == 2
    assert_alike(steps, steps_of(loop))


def test_threads_change_nothing_and_each_copy_has_a_world_of_its_own():
    one, two = (gymnasium.make_vec(ID, COPIES, threads=count, world={"randomize": True}) for count in (1, 2))
    np.testing.assert_equal(steps_of(one), steps_of(two))
    assert len({episode.conditions.friction for episode in two.simulation.episodes}) == COPIES


def test_without_autoreset_a_mask_resets_some_copies():
    envs = gymnasium.make_vec(ID, COPIES, autoreset_mode=AutoresetMode.DISABLED, episode_s=1, period_s=0.5)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(ACTIONS[0])
    envs.reset(seed=0)
    before = envs.step(ACTIONS[0])[0]
    after, _ = envs.reset(options={"reset_mask": np.array([False, True, False])})
    assert (before == after).all(axis=1).tolist() == [True, False, True]
    assert envs.step(ACTIONS[1])[3].tolist() == [True, False, True]
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(ACTIONS[2])


def test_a_copy_that_blows_up_leaves_the_others_alone():
    sound, broken = (gymnasium.make_vec(ID, COPIES) for _ in range(2))
    for envs in (sound, broken):
        envs.reset(seed=0)
    broken.simulation.physics.push((1e12, 0, -1e12), 1)
    expected, (observations, _, terminated, _, _) = sound.step(ACTIONS[0]), broken.step(ACTIONS[0])
    assert terminated.tolist() == [False, True, False] and np.isfinite(observations).all()
    np.testing.assert_array_equal(observations[::2], expected[0][::2])


def test_vector_wrappers_work():
    envs = gymnasium.make_vec(ID, COPIES, **SHORT)
    envs = vector.DictInfoToList(vector.NormalizeObservation(vector.RecordEpisodeStatistics(envs)))
    steps = steps_of(envs)[1:6]
    episode = steps[-1][4][2]["episode"]
    assert episode["l"] == 5 and episode["r"] == pytest.approx(sum(step[1][2] for step in steps))


@needs_bullet
def test_bullet_gives_a_vector_environment_too():
    envs, env = gymnasium.make_vec(ID, COPIES, engine="bullet"), gymnasium.make(ID, engine="bullet")
    envs.reset(seed=0)
    env.reset(seed=2)
    np.testing.assert_array_equal(envs.step(ACTIONS[0])[0][2], env.step(ACTIONS[0, 2])[0])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"threads": 0}, "threads"),
        ({"autoreset_mode": "Next"}, "NextStep"),
        ({"engine": "bullet", "threads": 2}, "async"),
    ],
)
def test_bad_arguments_are_refused(arguments, words):
    with pytest.raises(quadruped.InputError, match=words):
        gymnasium.make_vec(ID, COPIES, **arguments)


@pytest.mark.parametrize("actions", [ACTIONS[0, :2], ACTIONS[0] * np.nan])
def test_bad_actions_are_refused(actions):
    envs = gymnasium.make_vec(ID, COPIES)
    envs.reset(seed=0)
    with pytest.raises(quadruped.InputError, match="action"):
        envs.step(actions)
