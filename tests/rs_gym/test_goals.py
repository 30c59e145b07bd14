import numpy as np
import pytest

from helpers import random_beliefs
from rs_gym.goals import Best


@pytest.mark.parametrize("delta", [0, 0.3])
def test_the_chance_is_how_often_the_goal_is_met_by_means_from_the_posterior(delta):
    goal, belief, draws = Best(delta), random_beliefs(1), 100_000
    selected = goal.select(belief, np.zeros(1))
    means = np.random.default_rng(0).normal(
        belief.posterior_mean, belief.posterior_var**0.5, (draws, belief.n_alternatives)
    )
    met = goal.is_met(means, selected.repeat(draws))
    assert goal.chance(belief)[0] == pytest.approx(met.mean(), abs=4 * 0.5 / draws**0.5)
    assert np.array_equal(met, goal.loss(means, selected.repeat(draws)) <= delta)
