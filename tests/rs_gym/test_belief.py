import pickle

import numpy as np
import pytest
from scipy import integrate, stats

from helpers import random_beliefs
from rs_gym import Belief, Problem, make_scenario, posterior_pcs, randomness
from rs_gym.episodes import warmed_up


def test_update_is_the_conjugate_formula():
    prior_mean, prior_var, noise = np.array([[1, -2, 0.5], [0.5, 2, np.inf], [1, 4, 9]])
    problem = Problem(
        n_alternatives=3,
        budget=30,
        n0=1,
        prior_mean=prior_mean,
        prior_var=prior_var,
        noise_var=noise,
    )
    belief, samples = Belief.from_problem(problem), np.random.default_rng(0).normal(size=(7, 3))
    belief.update(np.tile(np.arange(3), 7)[:, None], samples.reshape(-1, 1))
    var = 1 / (1 / prior_var + 7 / noise)
    assert belief.posterior_var[0] == pytest.approx(var)
    assert belief.posterior_mean[0] == pytest.approx(
        var * (prior_mean / prior_var + samples.sum(0) / noise)
    )
    assert belief.sample_var[0] == pytest.approx(samples.var(0, ddof=1))
    assert belief.remaining[0] == 9


def test_unknown_noise_is_shrunk_toward_the_pooled_variance():
    belief = Belief.from_statistics(
        counts=[[5, 5]], remaining=1, sample_var=[0, 4], prior_var=np.inf, noise_var=None
    )
    assert belief.noise_var[0] == pytest.approx([20 / 14, 36 / 14])


def test_a_wild_design_does_not_swamp_a_quiet_ones_noise():
    belief = Belief.from_statistics(
        counts=[[50, 50]], remaining=1, sample_var=[1, 1e6], prior_var=np.inf, noise_var=None
    )
    assert 1 < belief.noise_var[0, 0] < 2


@pytest.mark.parametrize("noise_var", [2.0, None])
def test_an_observation_gives_back_the_counts(noise_var):
    scenario = make_scenario("low", noise_var=noise_var)
    instances, belief = warmed_up(scenario, np.zeros(8, np.uint64), np.arange(8))
    actions = np.random.default_rng(0).integers(10, size=(30, 8))
    belief.update(actions, scenario.source.draw(instances, actions))
    again = Belief.from_observations(scenario.problem, belief.observations())
    for name in ("counts", "posterior_mean", "posterior_var", "noise_var", "remaining"):
        assert np.array_equal(getattr(again, name), getattr(belief, name))


def test_a_pickled_belief_still_updates_its_views():
    belief = pickle.loads(pickle.dumps(random_beliefs(1)))
    before = belief.counts[0, 2]
    belief.update(np.array([[2]]), np.array([[1.0]]))
    assert belief.counts[0, 2] == before + 1


@pytest.mark.parametrize(("n", "spread"), [(2, 1), (10, 0.3), (10, 4), (200, 1)])
def test_posterior_pcs_matches_adaptive_quadrature(n, spread):
    rng = np.random.default_rng(n)
    sd = np.exp(spread * rng.standard_normal((4, n)))
    belief = Belief.from_statistics(
        counts=np.ones((4, n)),
        remaining=0,
        sample_mean=rng.standard_normal((4, n)),
        prior_var=np.inf,
        noise_var=sd**2,
    )

    def exact(mean, sd):
        rivals, b = np.arange(n) != mean.argmax(), mean.argmax()

        def density(z):
            below = stats.norm.cdf(mean[b] + z * sd[b], mean[rivals], sd[rivals])
            return stats.norm.pdf(z) * below.prod()

        kinks = np.sort((mean[rivals] - mean[b]) / sd[b])[-3:].clip(-7, 7)
        return integrate.quad(density, -8, 8, points=kinks, limit=200, epsabs=1e-6)[0]

    expected = [exact(*row) for row in zip(belief.posterior_mean, sd, strict=True)]
    assert posterior_pcs(belief) == pytest.approx(expected, abs=3e-4)


def test_noise_is_normal_and_independent_of_the_order_of_sampling():
    scenario, seeds = make_scenario(true_means=[0, 0]), np.zeros(20_000, np.uint64)

    def draw(order):
        actions = np.repeat(np.array(order)[:, None], len(seeds), axis=1)
        return scenario.source.draw(scenario.instances(seeds, np.arange(len(seeds))), actions)

    samples = draw([0, 0, 1, 1])
    assert np.array_equal(samples, draw([1, 0, 1, 0])[[1, 3, 0, 2]])
    assert stats.kstest(samples.ravel(), "norm").pvalue > 0.001
    assert np.abs(np.corrcoef(samples) - np.eye(4)).max() < 4 / len(seeds) ** 0.5


def test_simulator_seeds_never_repeat():
    seeds = randomness.simulator_seeds(np.uint64(5), np.arange(100_000))
    assert len(set(seeds.tolist())) == 100_000
    assert 0 <= seeds.min() < seeds.max() < 2**31
