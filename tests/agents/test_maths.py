"""The learners against answers known from elsewhere."""

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from scipy import special, stats

import quadruped
from quadruped.agents import gaussian
from quadruped.agents.actor_critic import ActorCritic
from quadruped.agents.features import FEATURES
from quadruped.agents.mixture_actor_critic import MAX_LOGIT, MixtureActorCritic
from quadruped.agents.natural_actor_critic import NaturalActorCritic
from quadruped.agents.protocol import TaskSpec
from quadruped.agents.tables import roulette
from quadruped.agents.transition import Transition

TASK = TaskSpec(Box(-1, 1, (3,)), Box(-1, 1, (2,)))


def truncated(mu, sigma):
    return stats.truncnorm((-1 - mu) / sigma, (1 - mu) / sigma, mu, sigma)


def log_probability(actor, state, action):
    """From scipy's densities, not the product's."""
    density = truncated if actor.truncation else stats.norm
    if not hasattr(actor, "components"):
        return density(*actor.moments(actor.features(state))).logpdf(action).sum()
    parts, gates = actor.mixture(actor.features(state))
    return special.logsumexp(
        [density(*part).logpdf(action).sum() for part in parts], b=special.softmax(MAX_LOGIT * gates)
    )


@pytest.mark.parametrize(("mu", "sigma"), [(0, 0.3), (0.9, 0.5), (-1, 0.05), (0.5, 1.3), (1, 10)])
def test_the_sampler_is_scipys_truncated_normal(mu, sigma):
    normals = np.random.default_rng(0).standard_normal((20_000, gaussian.DRAWS))
    draws = gaussian.sample(np.tile([[float(mu)], [sigma]], len(normals)), normals, True)
    assert np.abs(draws).max() < 1
    assert stats.kstest(draws, truncated(mu, sigma).cdf).pvalue > 0.01


def test_clipping_piles_draws_on_the_bound():
    normals = np.random.default_rng(0).standard_normal((4000, gaussian.DRAWS))
    assert np.mean(gaussian.sample(np.ones((2, 4000)), normals, False) == 1) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("learner", [ActorCritic, MixtureActorCritic])
@pytest.mark.parametrize("settings", [*({"actor": name} for name in FEATURES), {"truncation": False}], ids=str)
def test_the_eligibility_is_the_gradient_of_the_log_probability(learner, settings):
    rng = np.random.default_rng(1)
    actor = learner(TASK, 0, sigma_squared=False, count=6, **settings).actor
    theta = actor.theta = rng.normal(0, 0.6, actor.theta.shape)
    state, eligibility = rng.uniform(-1, 1, 3), np.zeros_like(theta)
    action = actor.explore(state, rng, eligibility)
    for direction in rng.normal(0, 1, (3, *theta.shape)):
        ends = []
        for step in (1e-6, -1e-6):
            actor.theta = theta + step * direction
            ends.append(log_probability(actor, state, action))
        assert np.sum(eligibility * direction) == pytest.approx((ends[0] - ends[1]) / 2e-6, rel=1e-4, abs=1e-7)


def test_steps_are_scaled_by_sigma_squared():
    plain, scaled = (ActorCritic(TASK, 0, sigma_squared=switch) for switch in (False, True))
    for agent in (plain, scaled):
        agent.act(np.array([0.3, -0.2, 0.9]))
    assert scaled.trace == pytest.approx(plain.trace * scaled.settings.sigma_start**2)


@pytest.mark.parametrize("decay", [0.0, 0.5])
def test_a_trace_keeps_a_share_of_the_last_eligibility(decay):
    agent, state = ActorCritic(TASK, 0, trace=decay), np.array([0.3, -0.2, 0.9])
    action = agent.act(state)
    first = agent.trace.copy()
    agent.learn(Transition(state, action, 1.0, state, False, False, {}))
    assert first.any() and agent.trace == pytest.approx(decay * first)


def test_the_critic_reaches_the_values_of_a_markov_chain():
    moves, rewards = np.array([[0.1, 0.9, 0], [0.3, 0.2, 0.5], [0.6, 0, 0.4]]), np.array([1.0, -2.0, 0.5])
    task = TaskSpec(Discrete(3), Box(-1, 1, (1,)))
    agent = ActorCritic(task, 0, discount=0.8)
    # Every transition in its exact proportion, so that no sampling error is left.
    transitions = [(a, b) for a, b in np.ndindex(3, 3) for _ in range(round(10 * moves[a, b]))]
    for rate in np.geomspace(0.1, 0.0004, 1200):
        agent.settings = agent.settings.model_copy(update={"critic_rate": rate})
        for a, b in transitions:
            agent.learn(Transition(a, None, rewards[a], b, False, False, {}))
    assert agent.critic.w == pytest.approx(np.linalg.solve(np.eye(3) - 0.8 * moves, rewards), abs=0.01)


def test_the_compatible_critic_finds_the_natural_gradient(monkeypatch):
    monkeypatch.setattr("quadruped.agents.natural_actor_critic.FORGETTING", 0.0)
    rng, agent = np.random.default_rng(0), NaturalActorCritic(TASK, 0)
    scales, natural = rng.uniform(0.5, 3, (2, *agent.u.shape))
    for _ in range(4000):
        agent.trace = agent.psi = rng.normal(0, scales)
        gradient = agent.policy_gradient(np.sum(natural * agent.psi))
    assert gradient == pytest.approx(natural, abs=1e-3)  # the plain gradient would be scales**2 * natural


def bandit(learner, reward, **settings):
    agent, state = learner(TaskSpec(Box(-1, 1, (1,)), Box(-1, 1, (1,))), 0, bias=1, **settings), np.zeros(1)
    actions = []
    for _ in range(12_000):
        actions.append(agent.act(state))
        agent.learn(Transition(state, actions[-1], reward(actions[-1][0]), state, True, False, {}))
    return np.ravel(actions[-2000:]), agent.policy()(state)[0]


@pytest.mark.parametrize("learner", [ActorCritic, NaturalActorCritic])
def test_the_mean_finds_a_peak_and_the_deviation_shrinks(learner):
    actions, best = bandit(learner, lambda a: -abs(a - 0.4), actor_rate=0.02)
    assert best == pytest.approx(0.4, abs=0.1) and actions.std() < 0.25


def test_the_mixture_keeps_both_peaks_of_a_bandit():
    actions, best = bandit(MixtureActorCritic, lambda a: -abs(abs(a) - 0.6), actor_rate=0.02, sigma_start=0.3)
    assert min(np.mean(abs(actions - peak) < 0.25) for peak in (-0.6, 0.6)) > 0.04
    assert np.mean(abs(actions) < 0.2) < 0.03 and abs(best) == pytest.approx(0.6, abs=0.1)


def test_cmac_swings_up_the_pendulum():
    settings = {"critic": "cmac", "actor": "cmac"}
    run = quadruped.train(env="Pendulum-v1", steps=100_000, settings={"agent": settings})
    assert run.evaluate().mean_return > -300


def test_roulette_draws_in_proportion_and_gives_the_residual_entropy():
    weights = np.array([1.0, 3.0, 0.0, 4.0])
    draws = [roulette(weights, uniform)[0] for uniform in (np.arange(800) + 0.5) / 800]
    assert np.bincount(draws).tolist() == [100, 300, 0, 400]
    assert roulette(weights, 0.5)[1] == pytest.approx(stats.entropy(weights, base=4))


@pytest.mark.parametrize("agent", ["q-learning", "profit-sharing"])
def test_table_learners_find_the_goal_of_the_grid(agent):
    assert quadruped.train(agent=agent, env="quadruped:GridWorld-v0", steps=12_000).evaluate().mean_return > 0.8


def test_the_grid_world_is_a_sound_environment():
    from gymnasium.utils.env_checker import check_env

    check_env(gymnasium.make("quadruped:GridWorld-v0").unwrapped)
