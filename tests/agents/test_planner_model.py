"""The planner's parts against plain versions of them."""

import numpy as np
import pytest

from quadruped.agents.planner import model as gp
from quadruped.agents.planner.finalists import MAX_FINALISTS, GaitFinalists, Validation
from quadruped.agents.planner.gaits import Symmetry, poses_of
from quadruped.agents.planner.model import GaitModel, Posterior, Sample
from quadruped.agents.planner.search import GaitSearch, best_tried_gait
from quadruped.env import QuadrupedEnv

NONE = np.zeros((2, 8))


@pytest.fixture(scope="module")
def task():
    with QuadrupedEnv("strider") as env:
        return env.task_spec


def random_gaits(count, seed=0):
    return np.random.default_rng(seed).uniform(-0.5, 0.5, (count, 2, 8))


def model_of(gaits, scores):
    model = GaitModel(8)
    for number, (gait, score) in enumerate(zip(gaits, scores)):
        model.add(Sample(gait, NONE, score, 0.0, 2 + number % 5))
    return model


def kernel(a, b):
    """The covariance of one pair, as docs/methods.md describes it."""
    total = np.mean(a[1] * b[1]) ** 2 * (4 + 8 * np.mean(a[0] * b[0]))
    for sign in (1, -1):
        distance_squared = np.mean((a[0] - b[0]) ** 2) + np.mean((a[1] - sign * b[1]) ** 2)
        for length, variance in gp.LOCAL_PARTS:
            total += variance * (1 + distance_squared / (4 * length**2)) ** -2
    return total


def test_the_posterior_is_a_plain_gaussian_process():
    tried, asked = random_gaits(30), random_gaits(6, seed=1)
    scores = np.random.default_rng(2).normal(0.3, 0.2, 30)
    model = model_of(tried, scores)
    scores = scores - np.median(scores[: gp.RANDOM_TRIALS])
    scores = np.maximum(scores, -gp.FLOOR * np.sqrt(np.mean(scores**2)))
    noise = np.diag(gp.TRIAL_VARIANCE + gp.STEP_VARIANCE / model.steps)
    gram = np.array([[kernel(a, b) for b in tried] for a in tried]) + noise
    for gait, mean, upper in zip(asked, Posterior(model).bound(asked, 0), Posterior(model).bound(asked, 2)):
        cross = np.array([kernel(gait, other) for other in tried])
        variance = np.mean(scores**2) * (kernel(gait, gait) - cross @ np.linalg.solve(gram, cross))
        assert mean == pytest.approx(cross @ np.linalg.solve(gram, scores))
        assert upper == pytest.approx(mean + 2 * np.sqrt(variance))


def test_a_gait_with_its_poses_swapped_is_the_same_gait():
    posterior, gaits = Posterior(model_of(random_gaits(20), np.arange(20.0))), random_gaits(5, seed=1)
    assert posterior.bound(gaits * [[1], [-1]], 1) == pytest.approx(posterior.bound(gaits, 1))


def test_the_turn_gradient_is_found_from_perturbed_trials():
    rng, model, gait = np.random.default_rng(0), GaitModel(8), random_gaits(1)[0]
    true = rng.normal(0, 0.05, (2, 8))
    for perturbation in rng.normal(0, 0.15, (150, 2, 8)):
        model.add(Sample(gait, perturbation, 1.0, np.sum(true * perturbation), 4))
    assert model.turn_gradient(gait) == pytest.approx(true, abs=0.003)


def test_every_gait_that_is_proposed_is_its_own_mirror_image(task):
    rng, model, kinds = np.random.default_rng(0), GaitModel(8), set()
    for _ in range(40):
        gait = GaitSearch(model, Symmetry(task), rng).next_gait()
        model.add(Sample(gait, NONE, rng.normal(), 0.0, 4))
        poses = poses_of(gait)
        images = task.mirror_sign * poses[:, task.mirror_order]
        is_bound, is_trot = np.allclose(images, poses), np.allclose(images, poses[::-1])
        assert (is_bound or is_trot) and np.abs(poses).max() <= 1 + 1e-12
        kinds.add(is_bound)
    assert kinds == {True, False}


def test_a_perturbation_has_no_symmetric_part(task):
    symmetry = Symmetry(task)
    gait = symmetry.nearest(random_gaits(1)[0])
    lopsided = symmetry.lopsided(random_gaits(1, seed=1)[0], gait)
    assert lopsided.any() and symmetry.nearest(gait + lopsided, like=gait) == pytest.approx(gait)


def test_one_lucky_trial_does_not_outrank_a_gait_that_is_good_every_time():
    steady, lucky = random_gaits(2)
    model = model_of([*[NONE] * 16, lucky, *[steady] * 8], [*[0.0] * 16, 1.05, *[1.0] * 8])
    np.testing.assert_array_equal(best_tried_gait(model, np.zeros((0, 2, 8))), steady)
    np.testing.assert_array_equal(best_tried_gait(model, other_than=steady[None]), lucky)


def validated(*finalists):
    """Each finalist is a list of episodes: a score, or None for a fall."""
    result = GaitFinalists(8)
    for episodes in finalists:
        index = result.enter(NONE, NONE, NONE)
        for score in episodes:
            result.record(index, Validation(score or 2.0, score or 2.0, 0.0, fell=score is None))
    return result


@pytest.mark.parametrize(
    ("finalists", "incumbent"),
    [
        ([[]], None),
        ([[1.0], []], 0),  # an untried one never wins
        ([[1.0] * 4, [1.02]], 0),  # nor one that is barely ahead after one episode
        ([[1.0] * 4, [1.2]], 1),
        ([[1.0], [2.0, 2.0, None]], 0),  # nor a fast one that falls
        ([[None]], None),
    ],
)
def test_the_incumbent_is_the_best_by_what_is_known(finalists, incumbent):
    assert validated(*finalists).incumbent() == incumbent


def test_the_poorest_finalist_makes_room():
    finalists = validated([5.0], [0.1], *[[1.0]] * (MAX_FINALISTS - 1))
    assert len(finalists) == MAX_FINALISTS and (finalists.scores.min(), finalists.scores.max()) == (1.0, 5.0)
