import numpy as np
import pytest
from helpers import saved, urdf_text

import quadruped
from quadruped.agents.planner.model import MAX_TRIALS
from quadruped.runs.gait_test import FIRST_TRIAL_SEED, gait_test


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    settings = {"env.imu": True, "curve_trials": 0, "env.engine": "mujoco"}
    return quadruped.train(
        agent="planner", seed=32, minutes=20, settings=settings, out=tmp_path_factory.mktemp("planned")
    )


@pytest.mark.parametrize(("robot", "minutes"), [("crawler", 2), ("strider", 4)])
def test_it_walks_within_minutes(robot, minutes):
    assert quadruped.train(robot, "planner", seed=33, minutes=minutes).evaluate().walks


def test_it_needs_no_symmetry(in_mujoco):
    lopsided = quadruped.load_robot(saved(urdf_text().replace('xyz="0.11 0.055 0"', 'xyz="0.08 0.055 0"')))
    assert lopsided.mirror is None
    assert quadruped.train(lopsided, "planner", seed=34, minutes=12, settings={"curve_trials": 0}).evaluate().walks


def test_more_training_does_not_make_it_worse_and_its_memory_is_bounded(planned):
    with planned.make_test_env() as env:
        speeds = [
            gait_test(env, planned.policy_at(steps), 1).speed_m_s for steps in planned.folder.snapshot_steps()[3:]
        ]
    assert (speeds >= 0.93 * np.maximum.accumulate(speeds)).all()
    assert len(planned.state["agent.model.gaits"]) == MAX_TRIALS < planned.state["agent.model.trials"]


@pytest.mark.parametrize("shove_deg", [30, -30])
def test_with_an_imu_it_recovers_from_a_shove(planned, shove_deg):
    env, headings = planned.make_test_env(), []
    planned.policy.reset()
    observation, _ = env.reset(seed=FIRST_TRIAL_SEED)
    for step in range(35):
        if step == 10:
            env.shove(np.radians(shove_deg))
        observation, _, _, _, info = env.step(planned.policy(observation))
        headings.append(np.degrees(info["heading"]))
    assert abs(np.mean(headings[10:12])) > 20 and abs(np.mean(headings[-2:])) < 5
