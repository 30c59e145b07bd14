import numpy as np

from formulas import assert_follows, f
from rs_agents import make_agent
from rs_gym import Belief, make_scenario


def kg(m, v, s, n, b):
    t = v / np.sqrt(v + s)
    return t * f(-np.abs([m[i] - np.delete(m, i).max() for i in range(len(m))]) / t)


def test_it_is_its_formula():
    assert_follows("kg", kg)


PROBLEM = make_scenario().problem


def test_kg_ranks_alternatives_fifty_standard_errors_apart():
    belief = Belief.from_statistics(
        counts=[[100, 100, 25, 100]],
        remaining=9,
        sample_mean=[-20, 0, -5, -10],
        prior_var=np.inf,
        noise_var=1,
    )
    assert make_agent("kg", PROBLEM).act(belief)[0] == 2
