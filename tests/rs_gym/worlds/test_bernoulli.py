import numpy as np
import pytest
from scipy import stats

from helpers import make
from rs_gym import SimulatorError, make_scenario


def instances(scenario, n=3000):
    return scenario.instances(np.zeros(n, np.uint64), np.arange(n))


@pytest.mark.parametrize("shape", [(1, 1), (0.3, 0.6), (40, 7)])
def test_rates_come_from_the_prior(shape):
    prior = stats.beta(*shape)
    scenario = make_scenario(outcomes="bernoulli", prior_mean=prior.mean(), prior_var=prior.var())
    assert stats.kstest(instances(scenario).true_means.ravel(), prior.cdf).pvalue > 0.001


@pytest.mark.parametrize("sign", [1, -1])
def test_samples_come_at_their_rates(sign):
    scenario = make_scenario(true_means=[0, 0.3, 1], outcomes="bernoulli", minimize=sign < 0)
    hidden = instances(scenario, 3)
    samples = scenario.world.draw(hidden, np.tile(np.arange(3), (10_000, 1)))
    assert set(samples.flat) == {0, sign}
    assert samples.mean(axis=0) == pytest.approx(hidden.true_means.diagonal(), abs=0.015)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"prior_mean": 0}, "strictly between 0 and 1"),
        ({"prior_mean": -0.5}, "strictly between 0 and 1"),
        ({"prior_var": 0.25}, "no Beta distribution"),
        ({"true_prior_var": 1}, "true_prior_var must be below"),
        ({"noise_var": 1}, "noise_var has no meaning"),
        ({"true_noise_var": 1}, "true_noise_var has no meaning"),
        ({"true_means": [0.5, 2]}, "from 0 to 1; got 2"),
        ({"replications": [[0, 1], [0.5, 1]]}, "0 or 1; got 0.5"),
    ],
)
def test_what_is_not_bernoulli_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        make_scenario(outcomes="bernoulli", **arguments)


def test_a_simulator_must_return_0_or_1():
    env = make(simulator=lambda d, seed: d / 2, true_means=[0, 0.5], outcomes="bernoulli")
    with pytest.raises(SimulatorError, match=r"0\.5 for design 1"):
        env.reset()
