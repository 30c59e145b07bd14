import math

import numpy as np

from formulas import assert_follows
from helpers import random_beliefs
from rs_agents import make_agent
from rs_gym import make_scenario


def test_with_a_given_parameter_it_is_its_formula():
    assert_follows("ucbe[a=3]", lambda m, v, s, n, b: m + np.sqrt(3 / n))


def adaptive(m, n, budget):
    size, gaps = len(m), np.sort(m.max() - m)
    log_bar = 0.5 + sum(1 / i for i in range(2, size + 1))
    each = [math.ceil((budget - size) / (log_bar * (size + 1 - k))) for k in range(1, size)]
    ends = [sum(each[: k - 1]) + (size - k + 1) * each[k - 1] for k in range(1, size)]
    if not (phase := sum(n.sum() >= end for end in ends)):
        return n.argmin()
    hardness = max(i / gaps[i - 1] ** 2 for i in range(size - phase + 1, size + 1))
    return (m + np.sqrt(budget / hardness / n)).argmax()


def test_it_estimates_the_hardness_in_phases():
    belief = random_beliefs(remaining=np.arange(200) // 2 + 1)
    actions = make_agent("ucbe", make_scenario().problem).act(belief)
    rows = zip(belief.posterior_mean, belief.counts, belief.remaining, strict=True)
    assert actions.tolist() == [adaptive(m, n, n.sum() + left) for m, n, left in rows]
