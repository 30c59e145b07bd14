import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

from rs_gym import Belief, make_scenario, posterior_pcs


def after(samples, sign=1, **prior):
    scenario = make_scenario(n_alternatives=2, outcomes="bernoulli", minimize=sign < 0, **prior)
    belief = Belief.from_problem(scenario.problem)
    belief.update(np.zeros((len(samples), 1), int), sign * np.array(samples, float)[:, None])
    return belief, scenario.problem


@given(st.lists(st.booleans(), min_size=2, max_size=150), st.sampled_from([1, -1]))
def test_it_is_the_beta_posterior_and_an_observation_gives_it_back(samples, sign):
    belief, problem = after(samples, sign, prior_mean=0.2, prior_var=beta(2, 8).var())
    exact = beta(2 + sum(samples), 8 + len(samples) - sum(samples))
    assert belief.posterior_mean[0, 0] == pytest.approx(sign * exact.mean())
    assert belief.posterior_var[0, 0] == pytest.approx(exact.var())
    assert belief.noise_var[0, 0] == pytest.approx(exact.mean() - exact.moment(2))
    assert belief.sample_var[0, 0] == pytest.approx(np.var(samples, ddof=1))
    rounded = belief.observations().astype(np.float32).astype(float)
    again = Belief.from_observations(problem, rounded)
    assert again.counts.tolist() == [[len(samples), 0]]
    assert again.noise_var == pytest.approx(belief.noise_var, rel=1e-5)


@given(st.permutations([0] * 9 + [1] * 14))
def test_equal_tallies_tie_exactly(samples):
    assert after(samples)[0].posterior_mean[0, 0] == after(sorted(samples))[0].posterior_mean[0, 0]


def test_against_a_uniform_rival_the_chance_is_the_posterior_mean():
    assert posterior_pcs(after([1, 1, 0, 1, 1])[0]) == pytest.approx(5 / 7, abs=1e-4)
    assert posterior_pcs(after([1, 0, 0, 0, 0], -1)[0]) == pytest.approx(5 / 7, abs=1e-4)


def test_made_up_samples_are_0_or_1_at_the_predictive_rate():
    belief = after([1, 1, 1])[0].take(np.zeros(20_000, int))
    draws = np.random.default_rng(0).normal(0.8, 0.4, (1, 20_000))
    outcomes = belief.as_outcomes(np.zeros(20_000, int), draws, 1)
    assert set(outcomes.flat) == {0, 1}
    assert outcomes.mean() == pytest.approx(0.8, abs=0.01)
