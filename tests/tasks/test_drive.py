import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import ENGINES

import quadruped
from quadruped.env import QuadrupedEnv


def commands_seen(env, steps):
    return np.array([env.step(env.robot.action_for(env.robot.stance_rad))[0][-3:] for _ in range(steps)])


@pytest.mark.parametrize("engine", ENGINES)
def test_it_passes_the_checker(engine):
    env = gymnasium.make("quadruped:Quadruped-v0", task="drive", engine=engine, imu=True).unwrapped
    check_env(env, skip_render_check=True)
    assert env.period_s == 0.02 and env.observation_space.shape == (8 + 3 + 3,)


def test_a_command_is_drawn_now_and_then_unless_one_is_set():
    with QuadrupedEnv(task="drive", engine="mujoco") as env:
        env.reset(seed=0)
        assert 2 <= len(np.unique(commands_seen(env, 1000), axis=0)) <= 12
        env.drive(0.2, -0.1, 0.5)
        assert np.unique(commands_seen(env, 1000), axis=0).tolist() == [pytest.approx([0.2, -0.1, 0.5])]
        assert env.reset(seed=1)[0][-3:] != pytest.approx([0.2, -0.1, 0.5])


def test_the_reward_favours_what_was_asked():
    run = quadruped.load("crawler")

    def terms(obeyed, asked):
        with run.make_env() as env:
            run.policy.reset()
            observation, _ = env.reset(seed=0, options={"command": asked})
            steps = [env.step(run.policy(np.append(observation[:-3], obeyed))) for _ in range(150)]
        named = [{name: value for name, value in info.items() if name.startswith("reward_")} for *_, info in steps]
        assert [sum(each.values()) for each in named] == pytest.approx([step[1] for step in steps])
        return sum(each["reward_track"] for each in named)

    commands = [(0.3, 0, 0), (-0.3, 0, 0), (0, 0, 0.8), (0, 0, 0)]
    tracked = np.array([[terms(obeyed, asked) for obeyed in commands] for asked in commands])
    assert tracked.argmax(axis=1).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("command", [(np.nan, 0, 0), (0, np.inf, 0), ("fast", 0, 0)])
def test_a_command_that_is_no_number_is_refused(command):
    with QuadrupedEnv(task="drive") as env, pytest.raises(quadruped.InputError, match="three finite"):
        env.drive(*command)


def test_the_default_task_cannot_be_driven(cli):
    run = quadruped.train(steps=1).path
    assert "--agent cpg" in cli.refusal("evaluate", run, "--drive", 0.1, 0, 0)
    assert "--agent cpg" in cli.refusal("record", run, "--out", "a.mp4", "--drive", 0.1, 0, 0)
    with pytest.raises(quadruped.InputError, match="make_env"):
        quadruped.evaluate(quadruped.load("crawler").policy)


@pytest.mark.parametrize("agent", ["actor-critic", "planner", "cma-es", "q-learning"])
def test_other_agents_run_on_it(agent, cli):
    cli("train", "--agent", agent, "--minutes", 0.2, "--engine", "mujoco", "--set", "env.task=drive", "--out", "run")
    assert quadruped.load("run").steps == 600
