import pickle

import numpy as np
import pytest

from helpers import random_beliefs
from rs_gym import Belief, make_scenario
from rs_gym.envs.copies import warmed_up


@pytest.mark.parametrize("noise_var", [2.0, None])
def test_an_observation_gives_back_the_counts(noise_var):
    scenario = make_scenario("low", noise_var=noise_var)
    instances, belief = warmed_up(scenario, np.zeros(8, np.uint64), np.arange(8))
    actions = np.random.default_rng(0).integers(10, size=(30, 8))
    belief.update(actions, scenario.source.draw(instances, actions))
    again = Belief.from_observations(scenario.problem, belief.observations())
    for name in ("counts", "posterior_mean", "posterior_var", "noise_var", "remaining"):
        assert np.array_equal(getattr(again, name), getattr(belief, name))


def test_a_pickled_belief_still_updates_its_views():
    belief = pickle.loads(pickle.dumps(random_beliefs(1)))
    before = belief.counts[0, 2]
    belief.update(np.array([[2]]), np.array([[1.0]]))
    assert belief.counts[0, 2] == before + 1
