import numpy as np
import pytest

from rs_agents import make_agent
from rs_gym import Belief, make_scenario

PROBLEM = make_scenario().problem


def test_ttts_samples_as_redrawing_would():
    mean, sd, draws = np.array([1.0, 0.2, 0.0, -1.0]), np.array([0.3, 0.3, 0.6, 1.0]), 60_000
    best = np.random.default_rng(1).normal(mean, sd, (10**6, 4)).argmax(axis=1)
    p = np.bincount(best) / len(best)
    expected = p / 2 * (1 + np.sum(p / (1 - p)) - p / (1 - p))
    belief = Belief.from_statistics(
        counts=np.ones((draws, 4)), remaining=9, sample_mean=mean, prior_var=np.inf, noise_var=sd**2
    )
    shares = np.bincount(make_agent("ttts", PROBLEM).act(belief)) / draws
    assert shares == pytest.approx(expected, abs=4 * 0.5 / draws**0.5)
