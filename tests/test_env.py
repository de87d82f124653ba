import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import ENGINES, trot

import quadruped
from quadruped.env import QuadrupedEnv
from quadruped.runs.gait_test import gait_test

ID = "quadruped:Quadruped-v0"


def rollout(env, seed, steps=12):
    actions = np.random.default_rng(seed).uniform(-1, 1, (steps, *env.action_space.shape))
    observations = [env.reset(seed=seed)[0]]
    for action in actions:
        observation, reward, _, _, info = env.step(action)
        observations.append([*observation, reward, *info["position"]])
    return np.concatenate(observations)


def episode_return(policy):
    with QuadrupedEnv() as env:
        env.reset(seed=0)
        return sum(env.step(policy(None))[1] for _ in range(50))


@pytest.mark.parametrize("engine", ENGINES)
def test_passes_gymnasiums_checker_without_warnings(engine, display):
    with warnings.catch_warnings(action="error"), gymnasium.make(ID, engine=engine, imu=True) as env:
        check_env(env.unwrapped, skip_render_check=engine != ENGINES[0])  # the viewers serve both engines


def test_sync_and_async_vector_environments_agree():
    results = []
    for mode in ("sync", "async"):
        envs = gymnasium.make_vec(ID, 2, mode, episode_s=2)
        envs.reset(seed=5)
        results.append([envs.step(np.full((2, 8), (-1) ** step * 0.5))[0] for step in range(8)])
        envs.close()
    np.testing.assert_array_equal(*results)
    assert not np.array_equal(*results[0][0])


def test_prints_nothing():
    code = f"import gymnasium\nfor engine in {ENGINES}:\n env = gymnasium.make('{ID}', engine=engine)"
    code += "; env.reset(); env.step([0] * 8); env.close()"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"", b"")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("world", [None, {"randomize": True}])
def test_a_reset_leaves_nothing_of_earlier_episodes(engine, world):
    used = QuadrupedEnv("strider", engine=engine, world=world)
    for seed in range(6):
        np.testing.assert_array_equal(
            rollout(used, seed), rollout(QuadrupedEnv("strider", engine=engine, world=world), seed)
        )
    assert not np.array_equal(rollout(used, 0), rollout(used, 1))


def test_ten_thousand_resets_leak_no_memory():
    env, process = QuadrupedEnv(period_s=0.02), psutil.Process()
    for reset in range(10_500):
        if reset == 500:
            before = process.memory_info().rss
        env.reset()
        env.step(np.zeros(8))
    assert process.memory_info().rss - before < 2e6


def test_straight_travel_pays_and_standing_or_circling_does_not():
    straight = episode_return(trot())
    assert straight > 20
    assert abs(episode_return(lambda _: np.zeros(8))) < 0.02 * straight
    assert quadruped.evaluate(trot(turn=0.8)).heading_change_deg > 300
    assert episode_return(trot(turn=0.8)) < 0.05 * straight


def test_a_fall_ends_the_episode_and_costs():
    env = QuadrupedEnv("strider", world={"friction": 2}, period_s=1)
    env.reset(seed=0)
    env.physics.push((0, 2, 0))
    _, reward, terminated, _, info = env.step(np.zeros(8))
    assert terminated and info["fell"] and reward < 0


def test_info_is_consistent_with_the_observation_and_the_reward(crawler):
    env, policy = QuadrupedEnv(), trot(turn=0.3)
    env.reset(seed=0)
    turned = 0.0
    for step in range(1, 51):
        observation, reward, _, truncated, info = env.step(policy(None))
        turned += info["turn"]
        assert reward == pytest.approx(sum(value for name, value in info.items() if name.startswith("reward_")))
        assert crawler.angles_rad(observation) == pytest.approx(
            info["angles"].clip(crawler.low_rad, crawler.high_rad), abs=1e-6
        )
        assert truncated == (step == 50)
    assert info["heading"] == pytest.approx(turned)
    assert info["heading"] > 1 and info["position"][1] > 0  # short strides on the left turn it left


def test_a_users_reward_and_period():
    env = gymnasium.make(ID, reward=lambda step: step.period + step.height, period_s=0.25)
    env.reset(seed=0)
    _, reward, _, _, info = env.step(np.zeros(8))
    assert reward == pytest.approx(0.25 + info["position"][2])


def test_the_imu_reads_slope_and_heading():
    env = QuadrupedEnv(imu=True, world={"slope_deg": 12, "side_slope_deg": 0})
    env.reset(seed=0)
    roll, pitch, _ = env.step(np.zeros(8))[0][8:] * 60
    assert (roll, pitch) == pytest.approx((0, -12), abs=0.5)
    env.shove(np.radians(30))
    assert env.step(np.zeros(8))[0][10] * 180 == pytest.approx(30, abs=2)


@pytest.mark.parametrize("action", [np.zeros(7), np.full(8, np.nan), 0.5])
def test_a_bad_action_is_refused(action):
    env = QuadrupedEnv()
    env.reset()
    with pytest.raises(quadruped.InputError, match="8 finite numbers"):
        env.step(action)


def test_the_gait_test_counts_only_travel_along_the_starting_heading():
    straight, circling = (gait_test(QuadrupedEnv(), trot(turn=turn)) for turn in (0, 0.8))
    assert straight.walks and straight.speed_m_s == pytest.approx(straight.path_speed_m_s, rel=0.05)
    assert not circling.walks and circling.path_speed_m_s > 0.5 * circling.leg_length_m


def test_what_it_would_ignore_is_refused():
    with pytest.raises(quadruped.InputError, match="Did you mean 'command'"):
        QuadrupedEnv(task="drive").reset(options={"comand": (0, 0, 0)})
    with pytest.raises(quadruped.InputError, match="for Bullet"):
        QuadrupedEnv(engine="mujoco", solver_iterations=50)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_simulation_that_blows_up_ends_the_episode_where_it_was_last_sound(engine):
    env = QuadrupedEnv(engine=engine)
    expected = rollout(env, 0)
    before_m = env.physics.configuration().position_m
    env.physics.push((1e12, 0, -1e12) if engine == "mujoco" else (np.nan, 0, 0))
    observation, reward, terminated, _, info = env.step(np.zeros(8))
    assert terminated and reward == -1 and np.isfinite(observation).all()
    assert info["position"] == pytest.approx(before_m) and not list(Path().iterdir())
    np.testing.assert_array_equal(rollout(env, 0), expected)


def test_a_whole_somersault_within_one_action_is_a_fall():
    env = QuadrupedEnv(engine="mujoco", period_s=1)
    env.reset(seed=0)
    env.physics.push((0, 0, 8))
    env.physics._batch.bind("qvel")[0, 3] = 2 * np.pi
    _, _, terminated, _, info = env.step(np.zeros(8))
    assert terminated and info["tilt"] < 0.3
