import numpy as np
import pytest

from helpers import random_beliefs
from rs_agents import make_agent
from rs_gym import make_scenario


@pytest.mark.parametrize("top", [1, 3])
def test_it_takes_the_two_bounds_in_turn(top):
    belief = random_beliefs(noise_var=0.25, top=top)
    actions = make_agent("lucb", make_scenario().problem).act(belief)
    for action, m, n in zip(actions, belief.posterior_mean, belief.counts, strict=True):
        rounds, second = divmod(n.sum() - 6, 2)
        width = np.sqrt(np.log(1.25 * 6 * (6 + rounds) ** 4 / 0.1) / (2 * n))
        high, low = np.split(np.argsort(-m), [top])
        expected = low[(m + width)[low].argmax()] if second else high[(m - width)[high].argmin()]
        assert action == expected
