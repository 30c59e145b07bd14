import pickle

import numpy as np
import pytest

from helpers import random_beliefs
from rs_gym import Belief, make_scenario
from rs_gym.episodes import Episodes


@pytest.mark.parametrize("noise_var", [2.0, None])
def test_an_observation_gives_back_the_counts(noise_var):
    scenario = make_scenario("low", noise_var=noise_var)
    episodes = Episodes.begin(scenario, 0, range(8))
    episodes.sample(np.random.default_rng(0).integers(10, size=(30, 8)))
    belief = episodes.belief
    again = Belief.from_observations(scenario.problem, belief.observations())
    for name in ("counts", "posterior_mean", "posterior_var", "noise_var", "remaining"):
        assert np.array_equal(getattr(again, name), getattr(belief, name))


def test_a_pickled_belief_still_updates_its_views():
    belief = pickle.loads(pickle.dumps(random_beliefs(1)))
    before = belief.counts[0, 2]
    belief.update(np.array([[2]]), np.array([[1.0]]))
    assert belief.counts[0, 2] == before + 1
