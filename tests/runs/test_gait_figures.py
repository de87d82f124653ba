import itertools

import numpy as np
import pytest
from helpers import ENGINES, trot

import quadruped
from quadruped.env import QuadrupedEnv
from quadruped.runs.gait_figures import cycle_length, stride_figures
from quadruped.runs.gait_test import trace_trial


def figures(policy, **arguments):
    env = QuadrupedEnv(**arguments)
    return list(stride_figures(env.robot, trace_trial(env, policy)).values())


@pytest.mark.parametrize("engine", ENGINES)
def test_a_trots_figures(engine):
    stride_m, stride_s, duty, cost = figures(trot(), engine=engine)
    assert stride_s == pytest.approx(0.8)
    assert stride_m / stride_s == pytest.approx(quadruped.evaluate(trot(), engine=engine).path_speed_m_s, rel=0.05)
    assert 0.3 < duty < 0.8 and 0.05 < cost < 3


def test_a_standing_robot_has_no_stride():
    stride_m, stride_s, duty, _ = figures(lambda _: np.zeros(8))
    assert stride_m < 1e-3 and np.isnan(stride_s) and duty == 1


@pytest.mark.parametrize("length", [1, 2, 3, 7])
def test_the_cycle_is_found_through_noise(length):
    rng = np.random.default_rng(0)
    actions = np.resize(rng.uniform(-1, 1, (length, 8)), (50, 8))
    assert cycle_length(actions + rng.normal(0, 0.02, actions.shape), 0.4) == length


@pytest.mark.parametrize("cycle_s", [0.27, 0.253, 1.3])
def test_a_stride_need_be_no_whole_number_of_actions(cycle_s):
    phases = itertools.count(0, 2 * np.pi * 0.02 / cycle_s)
    _, stride_s, _, _ = figures(lambda _: np.full(8, 0.1 * np.sin(next(phases))), task="drive", engine="mujoco")
    assert stride_s == pytest.approx(cycle_s, rel=0.01)
