import itertools

import numpy as np
import pytest
from gymnasium.spaces import Box, MultiDiscrete
from hypothesis import given
from hypothesis import strategies as st

from quadruped.agents.features import FEATURES, Experience, FeatureSettings
from quadruped.agents.features.clustered import MIN_VISITS, pair_to_merge
from quadruped.agents.spaces import States


def make(name, space=None, **settings):
    return FEATURES[name](States(space or Box(-1, 1, (8,))), FeatureSettings(**settings), np.random.default_rng(0))


def test_the_papers_grid_has_a_cell_for_each_pattern_of_signs():
    grid = make("grid")
    cells = [grid(np.array(signs)).numbers[0] for signs in itertools.product((-0.5, 0.5), repeat=8)]
    assert grid.size == 256 and cells == list(range(256))
    assert make("grid", cuts=3).size == 3**8 and make("grid", Box(-1, 1, (48,))).size < 2**20


@given(st.lists(st.floats(-1, 1), min_size=8, max_size=8).map(np.array))
def test_features_keep_their_norm(state):
    for name in FEATURES.keys() - {"linear"}:
        features = make(name)
        active, x = features(state)
        assert (x.sum() if name == "cmac" else x @ x) == pytest.approx(1)
        assert 0 <= active.min() <= active.max() < features.size


def test_cmac_shares_tiles_between_near_states_only():
    cmac = make("cmac", Box(-1, 1, (2,)))
    here, near, far = (set(cmac(np.array([x, 0.0]))[0]) for x in (0.0, 0.06, 0.5))
    assert 0 < len(here & near) < 8 and not here & far


def test_instances_are_made_only_where_none_is_near_and_inherit_weights():
    instances, weights = make("instances", Box(-1, 1, (1,)), width=0.3), np.arange(256.0) + 7
    for x in (0.1, 0.8, 0.9, -0.2):
        instances.update(Experience(np.zeros(1), 0, np.array([x]), False, 1), weights)
    assert instances.used == 2 and instances(np.array([0.7]))[0] == 1 and weights[1] == 7


def test_cells_split_only_where_transitions_disagree():
    splitting, rng = make("splitting", Box(-1, 1, (3,))), np.random.default_rng(0)
    for state in rng.uniform(-1, 1, (600, 3)):
        splitting.update(Experience(state, 0, np.sign(state[1]) * 0.5 + rng.normal(0, 0.1, 3), False, 1))
    assert (splitting.used, splitting.dimensions[1], splitting.thresholds[1]) == (2, 1, 0)


def tallies(*data):
    return np.array([[*row, 1.0] for row in data]) * MIN_VISITS


def test_the_chain_of_candidates_ends_at_a_pair_that_choose_each_other():
    data = tallies((0, 0, 0), (0.3, 0, 0), (0.5, 0, 0), (0.6, 0, 0))
    assert pair_to_merge(0, np.array([[0, 1], [1, 2], [2, 3]]), data) == (2, 3)
    assert pair_to_merge(0, np.array([[0, 1]]), tallies((1, 0, 0), (-1, 0, 0))) == (-1, -1)


def test_a_chain_that_returns_merges_its_best_correlated_pair_if_over_nine_tenths():
    ring, corners = np.array([[0, 1], [1, 2], [2, 0]]), np.eye(3) / 8  # all three are equally far apart
    assert pair_to_merge(0, ring, tallies(*corners)) == (-1, -1)
    shifted = corners + np.array([0.75, 0, -0.5])
    assert pair_to_merge(0, ring, tallies(*shifted)) == max(
        [(0, 1), (1, 2), (2, 0)], key=lambda pair: np.corrcoef(shifted[list(pair)])[0, 1]
    )


@pytest.mark.parametrize(("entropy", "merges"), [(0.59, True), (0.61, False)])
def test_merging_waits_for_a_low_entropy_and_averages_weights(entropy, merges):
    space = MultiDiscrete([3])
    clustered, states, weights = make("clustered", space), States(space), np.array([1.0, 3.0, 9.0])
    for _, cell in itertools.product(range(MIN_VISITS), (0, 1)):
        clustered.update(Experience(states(cell), 1, states(cell + 1), cell == 1, entropy), weights)
    cells = [clustered(states(cell)).numbers[0] for cell in range(3)]
    assert weights[cells].tolist() == ([2, 2, 9] if merges else [1, 3, 9])
