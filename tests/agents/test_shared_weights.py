import numpy as np
import pytest

import quadruped
from quadruped.agents.actor_critic import ActorCritic
from quadruped.agents.transition import Transition
from quadruped.env import QuadrupedEnv


def mirrored(task, observation):
    return np.append(task.mirror_sign * observation[task.mirror_order], task.sensor_mirror_sign * observation[8:])


def test_the_mirror_image_of_an_observation_is_what_the_mirrored_robot_sees():
    with QuadrupedEnv(imu=True) as env:
        task, seen = env.task_spec, []
        pose = np.array([1.0, 1, 1, -1, -1, -1, -1, -1])
        for action in (pose, task.mirror_sign * pose[task.mirror_order]):
            env.reset(seed=0)
            seen.append(env.step(action)[0])
    assert seen[1] == pytest.approx(mirrored(task, seen[0]), abs=0.03)  # a reset jitters the joints
    assert np.abs(seen[0][8:]).min() > 0.03


@pytest.mark.parametrize("robot", ["crawler", "strider"])
def test_a_mirrored_robot_takes_the_mirrored_action(robot):
    run = quadruped.train(robot, minutes=1, settings={"env.imu": True, "curve_trials": 0})
    task = run.make_env().task_spec
    for observation in np.random.default_rng(0).uniform(-1, 1, (5, 11)):
        image = task.mirror_sign * run.policy(observation)[task.mirror_order]
        assert run.policy(mirrored(task, observation)) == pytest.approx(image, abs=1e-6)


@pytest.mark.parametrize(
    ("arguments", "is_on"),
    [
        ({}, True),
        ({"agent": "natural-actor-critic"}, True),
        ({"agent": "mixture-actor-critic"}, False),
        ({"env": "Pendulum-v1"}, False),
        ({"settings": {"agent.mirror": False}}, False),
        ({"settings": {"agent.actor": "grid"}}, False),
        ({"settings": {"world.stuck_joint": "front_left_lift"}}, False),
    ],
    ids=str,
)
def test_it_is_on_wherever_it_can_apply(arguments, is_on):
    assert quadruped.train(steps=1, **arguments).config.agent["mirror"] == is_on


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--env Pendulum-v1 --steps 10", "left and right"),
        ("--set agent.actor=grid", "linear actor"),
        ("--agent mixture-actor-critic", "not a mixture"),
    ],
)
def test_it_is_refused_where_there_are_no_twins(options, words, cli):
    assert words in cli.refusal("train", "--set", "agent.mirror=true", *options.split())


def test_a_gait_starts_from_perfect_rest(walker):
    actions = [np.zeros(8)]
    for _ in range(4):  # servos that friction holds 0.1 short of their targets
        actions.append(walker.policy(np.sign(actions[-1]) * np.maximum(np.abs(actions[-1]) - 0.1, 0)))
    assert np.abs(actions[-1]).mean() > 0.5


@pytest.mark.parametrize("agent", ["actor-critic", "natural-actor-critic", "mixture-actor-critic"])
def test_each_learns_to_walk_with_no_shared_weights(agent):
    settings = {"agent.mirror": False, "curve_trials": 0}
    assert quadruped.train(agent=agent, engine="mujoco", seed=2003, minutes=25, settings=settings).evaluate().walks


def test_it_goes_on_from_its_best_start(monkeypatch):
    monkeypatch.setattr("quadruped.agents.restarts.START_STEPS", 10)
    monkeypatch.setattr("quadruped.agents.restarts.JUDGED_STEPS", 5)
    agent = ActorCritic(QuadrupedEnv(engine="mujoco").task_spec, 0, starts=3)
    first, rng, policies = agent.actor.theta.copy(), np.random.default_rng(0), []
    for level in (1, 3, 2):
        np.testing.assert_array_equal(agent.actor.theta, first)
        for _ in range(10):
            state = rng.uniform(-1, 1, 8)
            agent.learn(Transition(state, agent.act(state), level + rng.normal(0, 0.1), state, False, False, {}))
        policies.append(agent.policy().theta)
    assert not np.array_equal(policies[0], policies[1]) and not np.array_equal(policies[1], first)
    np.testing.assert_array_equal(policies[1], agent.actor.theta)
