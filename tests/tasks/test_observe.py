"""The parts of an observation."""

import numpy as np
import pytest
from helpers import ENGINES

import quadruped
from quadruped.env import QuadrupedEnv
from quadruped.tasks.sensors import NAMES

ACTIONS = np.random.default_rng(0).uniform(-0.25, 0.25, (4, 8)).repeat(3, axis=0)


def observed(env, actions):
    env.reset(seed=0)
    return np.array([env.step(action)[0] for action in actions])


@pytest.mark.parametrize("engine", ENGINES)
def test_each_part_reads_what_the_robot_does(engine):
    env = QuadrupedEnv(engine=engine, task="drive", observe=NAMES, period_s=0.02, physics_hz=1000)
    observation = observed(env, np.zeros((25, 8)))[-1]
    part = env.parts
    assert observation[part["gravity"]] == pytest.approx((0, 0, -1), abs=0.01)
    assert observation[part["contacts"]].all()
    assert observation[part["heights"]] == pytest.approx(-env.last_step.height, abs=1e-6)

    env.shove(1.0)
    env.physics.push((0, 0.5, 2))
    for _ in range(3):
        observation = env.step(ACTIONS[0])[0]
    track = env.last_step.state.track[0]
    speeds = np.diff(track.angles_rad[-2:], axis=0)[0] * 1000
    x, y, z = np.diff(track.positions_m[-2:], axis=0)[0] * 1000
    assert observation[part["speeds"]] == pytest.approx(speeds, abs=0.05) and np.abs(speeds).max() > 1
    ahead_and_left = (x + 1j * y) * np.exp(-1j * env.last_step.heading)
    assert observation[part["velocity"]] == pytest.approx((ahead_and_left.real, ahead_and_left.imag, z), abs=0.08)
    assert observation[part["last_action"]] == pytest.approx(ACTIONS[0])
    assert not observation[part["contacts"]].any()
    assert env.observation_space.contains(observation)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_gyro_adds_up_to_the_turn(engine):
    env = QuadrupedEnv(engine=engine, task="drive", observe=["gyro"])
    twist = np.outer(np.linspace(0, 0.5, 40), [1, 0, -1, 0, 1, 0, -1, 0])
    turn_rad = observed(env, twist)[:, 2].sum() * env.period_s
    assert abs(turn_rad) > 0.1 and turn_rad == pytest.approx(env.last_step.heading, rel=0.1)


@pytest.mark.parametrize("robot", ["crawler", "strider"])
def test_mirrored_actions_give_mirrored_observations(robot, monkeypatch):
    monkeypatch.setattr("quadruped.simulation.RESET_JITTER_RAD", 0.0)
    env = QuadrupedEnv(robot, engine="mujoco", observe=NAMES, period_s=0.04)
    task = env.task_spec
    plain = observed(env, 3 * ACTIONS)
    mirrored = observed(env, 3 * task.mirror_sign * ACTIONS[:, task.mirror_order])
    assert np.abs(plain - mirrored).max() > 0.1
    assert mirrored == pytest.approx(task.observation_mirror_sign * plain[:, task.observation_mirror_order], abs=0.02)


def test_each_part_has_noise_in_its_own_unit():
    env = QuadrupedEnv(engine="mujoco", task="drive", observe=["gyro", "gravity", "velocity"])
    env.reset(seed=0, options={"world": {"noise_rad": 0.02, "noise": {"velocity": 0.3}}})
    deviations = np.std([env.step(np.zeros(8))[0] for _ in range(400)][50:], axis=0)
    assert deviations[[0, 3, 6]] == pytest.approx((0.2, 0.02, 0.3), rel=0.15)


def test_the_imu_is_three_parts_after_the_angles():
    flagged = QuadrupedEnv(engine="mujoco", imu=True)
    listed = QuadrupedEnv(engine="mujoco", observe=["angles", "roll", "pitch", "heading"])
    np.testing.assert_array_equal(observed(flagged, ACTIONS), observed(listed, ACTIONS))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"observe": ["giro"]}, "Did you mean 'gyro'"),
        ({"observe": ["gyro", "gyro"]}, "twice"),
        ({"observe": []}, "nothing to observe"),
        ({"world": {"noise": {"gyro": 0.1}}}, "not observed"),
    ],
)
def test_a_bad_list_is_refused(arguments, words):
    with pytest.raises(quadruped.InputError, match=words):
        QuadrupedEnv(engine="mujoco", **arguments)


@pytest.mark.parametrize("agent", ["cpg", "planner", "cma-es"])
def test_a_learner_that_cannot_use_a_part_says_so(agent, cli):
    assert "gyro" in cli.refusal("train", "--agent", agent, "--set", 'env.observe=["angles", "gyro"]')


def test_a_run_keeps_its_parts(cli, in_mujoco):
    cli("train", "--minutes", 0.2, "--out", "run", "--set", 'env.observe=["angles", "gyro"]')
    run = quadruped.load("run")
    assert list(run.make_env().parts) == ["angles", "gyro"]
    with pytest.raises(quadruped.InputError, match="trained with observe"):
        run.evaluate(observe=["angles"])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_reset_sets_one_episodes_world(engine):
    arguments = {"engine": engine, "observe": ["angles", "heights"]}
    level, rough = QuadrupedEnv(**arguments), QuadrupedEnv(world={"roughness": 0.1}, **arguments)
    before = observed(level, ACTIONS)
    level.reset(seed=0, options={"world": {"roughness": 0.1}})
    on_bumps = np.array([level.step(action)[0] for action in ACTIONS])
    assert on_bumps == pytest.approx(observed(rough, ACTIONS), abs=1e-5)
    assert np.ptp(on_bumps[-1, 8:]) > 0.005 and np.abs(on_bumps - before)[:, :8].max() > 0.01
    assert observed(level, ACTIONS) == pytest.approx(before, abs=1e-5)
