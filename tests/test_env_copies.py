import copy
import pickle

import gymnasium
import numpy as np
import pytest
from helpers import ENGINES

pytestmark = pytest.mark.parametrize("engine", ENGINES)
ACTIONS = np.random.default_rng(0).uniform(-1, 1, (12, 8)).astype(np.float32)


def path_of(env):
    steps = [env.step(action) for action in ACTIONS]
    return [[*observation, reward, *info["position"]] for observation, reward, _, _, info in steps]


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["deep", "pickle"])
@pytest.mark.parametrize("task", ["straight", "drive"])
def test_a_copy_goes_on_from_the_same_moment_by_itself(engine, copied, task):
    world = {"randomize": True, "push": 1}
    env = gymnasium.make("quadruped:Quadruped-v0", engine=engine, task=task, world=world)
    unused = copied(env)
    env.reset(seed=1)
    first = path_of(env)
    env.reset(seed=1)
    path_of(env)
    env.unwrapped.shove(0.3)
    twin = copied(env)
    expected = path_of(twin)
    twin.close()
    assert path_of(env) == expected
    env.close()
    unused.reset(seed=1)
    assert path_of(unused) == first


def test_a_closed_one_is_an_error_and_drives_no_other(engine):
    closed = gymnasium.make("quadruped:Quadruped-v0", engine=engine, render_mode="rgb_array")
    closed.reset(seed=0)
    expected = path_of(closed)
    closed.close()
    closed.close()
    env = gymnasium.make("quadruped:Quadruped-v0", engine=engine)
    env.reset(seed=0)
    for use in (lambda: closed.step(ACTIONS[0]), closed.reset, closed.render, lambda: closed.unwrapped.shove(1)):
        with pytest.raises(gymnasium.error.ClosedEnvironmentError):
            use()
    assert path_of(env) == expected
