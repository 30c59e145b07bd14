import numpy as np
import pytest

from formulas import assert_follows, f
from helpers import random_beliefs
from rs_agents import make_agent
from rs_gym import make_scenario


def challenge(m, v, s, n, b):
    first = (np.sqrt(v) * f((m - m[b]) / np.sqrt(v))).argmax()
    spread = np.sqrt(v + v[first])
    return np.where(np.arange(len(m)) == first, 0, spread * f((m - m[first]) / spread))


def test_the_challenger_is_its_formula():
    assert_follows("ttei[beta=0]", challenge)


def test_it_follows_ei_with_probability_beta():
    belief, problem = random_beliefs(4000), make_scenario().problem
    ours, first = (make_agent(spec, problem).act(belief) for spec in ("ttei[beta=0.7]", "ei"))
    assert (ours == first).mean() == pytest.approx(0.7, abs=0.025)
