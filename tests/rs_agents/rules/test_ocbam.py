import numpy as np
import pytest

from formulas import below_share
from helpers import random_beliefs
from rs_agents import make_agent
from rs_gym import make_scenario
from rs_train import compare


@pytest.mark.parametrize("top", [1, 2, 5])
@pytest.mark.parametrize("by_errors", [False, True])
def test_it_is_its_formula(top, by_errors):
    belief = random_beliefs(top=top)
    actions = make_agent("ocbam", make_scenario().problem, by_errors=by_errors).act(belief)
    spread = belief.posterior_var if by_errors else belief.noise_var
    arrays = belief.posterior_mean, spread**0.5, belief.noise_var, belief.counts
    for action, m, sd, noise, n in zip(actions, *arrays, strict=True):
        i, j = np.argsort(-m)[top - 1 : top + 1]
        weights = noise / (m - (sd[j] * m[i] + sd[i] * m[j]) / (sd[i] + sd[j])) ** 2
        values = below_share(weights, n)
        assert values[action] == pytest.approx(values.max())


def test_it_passes_equal_allocation():
    gain = compare(["ea", "ocbam"], make_scenario(top=3), 1000).difference(1)
    assert gain.mean > 3 * gain.stderr
