import numpy as np
import pytest
from helpers import ENGINES, trot

import quadruped
from quadruped.env import QuadrupedEnv
from quadruped.runs.gait_figures import cycle_length, gait_figures, trace_trial


def figures(policy, **arguments):
    env = QuadrupedEnv(**arguments)
    return list(gait_figures(env, trace_trial(env, policy)).values())


@pytest.mark.parametrize("engine", ENGINES)
def test_a_trots_figures(engine):
    stride_m, stride_s, duty, slip, cost, other_parts = figures(trot(), engine=engine)
    assert stride_s == pytest.approx(0.8)
    assert stride_m / stride_s == pytest.approx(quadruped.evaluate(trot(), engine=engine).path_speed_m_s, rel=0.05)
    assert 0.3 < duty < 0.75 and 0.05 < cost < 3 and other_parts == 0
    assert 0 < slip < 1


@pytest.mark.parametrize("engine", ENGINES)
def test_a_robot_that_slides_downhill_slips_as_far_as_it_travels(engine):
    _, _, duty, slip, *_ = figures(lambda _: np.zeros(8), engine=engine, world={"friction": 0.01, "slope_deg": -0.7})
    assert slip == pytest.approx(duty, rel=0.1)


def test_a_standing_robot_has_no_stride():
    stride_m, stride_s, duty, *_ = figures(lambda _: np.zeros(8))
    assert stride_m < 1e-3 and np.isnan(stride_s) and duty == 1


@pytest.mark.parametrize("length", [1, 2, 3, 7])
def test_the_cycle_is_found_through_noise(length):
    rng = np.random.default_rng(0)
    actions = np.resize(rng.uniform(-1, 1, (length, 8)), (50, 8))
    assert cycle_length(actions + rng.normal(0, 0.02, actions.shape)) == length
