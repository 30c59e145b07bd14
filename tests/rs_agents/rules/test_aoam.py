import numpy as np
import pytest

from helpers import random_beliefs
from rs_agents import make_agent
from rs_gym import make_scenario


def value(m, v, top):
    high, low = np.split(np.argsort(-m), [top])
    return min((m[i] - m[j]) ** 2 / (v[i] + v[j]) for i in high for j in low)


@pytest.mark.parametrize("top", [1, 2, 5])
def test_it_is_its_formula(top):
    belief = random_beliefs(top=top)
    actions = make_agent("aoam", make_scenario().problem).act(belief)
    arrays = belief.posterior_mean, belief.posterior_var, belief.noise_var
    for action, m, v, noise in zip(actions, *arrays, strict=True):
        values = [value(m, 1 / (1 / v + one / noise), top) for one in np.eye(6)]
        assert values[action] == pytest.approx(max(values))
