import numpy as np
from scipy import stats

from rs_gym import make_scenario
from rs_gym._support import randomness


def test_noise_is_normal_and_independent_of_the_order_of_sampling():
    scenario, seeds = make_scenario(true_means=[0, 0]), np.zeros(20_000, np.uint64)

    def draw(order):
        actions = np.repeat(np.array(order)[:, None], len(seeds), axis=1)
        return scenario.world.draw(scenario.instances(seeds, np.arange(len(seeds))), actions)

    samples = draw([0, 0, 1, 1])
    assert np.array_equal(samples, draw([1, 0, 1, 0])[[1, 3, 0, 2]])
    assert stats.kstest(samples.ravel(), "norm").pvalue > 0.001
    assert np.abs(np.corrcoef(samples) - np.eye(4)).max() < 4 / len(seeds) ** 0.5


def test_simulator_seeds_never_repeat():
    seeds = randomness.simulator_seeds(np.uint64(5), np.arange(100_000))
    assert len(set(seeds.tolist())) == 100_000
    assert 0 <= seeds.min() < seeds.max() < 2**31
