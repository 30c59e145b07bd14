"""For checking a compiled rule against a literal transcription of its formula."""

import numpy as np
import pytest
from scipy import stats

from helpers import random_beliefs
from rs_agents import make_agent
from rs_gym import make_scenario


def f(z):
    return z * stats.norm.cdf(z) + stats.norm.pdf(z)


def below_share(weights, n):
    return (n.sum() + 1) * weights / weights.sum() - n


def with_leader(weights, s, b):
    return np.insert(weights, b, np.sqrt(s[b] * np.sum(weights**2 / np.delete(s, b))))


def assert_follows(name, formula):
    belief = random_beliefs()
    arrays = (belief.posterior_mean, belief.posterior_var, belief.noise_var, belief.counts)
    for action, *state in zip(
        make_agent(name, make_scenario().problem).act(belief), *arrays, strict=True
    ):
        values = formula(*state, state[0].argmax())
        assert values[action] == pytest.approx(values.max(), rel=1e-6, abs=0)
