import numpy as np
import pytest

from helpers import random_beliefs
from rs_gym import Belief
from rs_gym.goals import Best, Top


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


def test_the_top_is_right_in_any_order_and_within_delta():
    truth, selected = np.array([[3.0, 1, 2, 2]] * 3), np.array([[0, 2], [2, 3], [0, 1]])
    assert Top(size=2).is_met(truth, selected).tolist() == [True, False, False]
    assert Top(1, size=2).is_met(truth, selected).all()
    assert Top(size=2).loss(truth, selected).tolist() == [0, 1, 1]


def test_ties_for_the_top_fall_evenly():
    belief = Belief.from_statistics(
        counts=np.ones((6000, 5)),
        remaining=0,
        sample_mean=[1, 2, 1, 0, 1],
        prior_var=1,
        noise_var=1,
    )
    selected = Top(size=2).select(belief, np.random.default_rng(0).random(6000))
    assert np.bincount(selected.flat) / 6000 == pytest.approx([1 / 3, 1, 1 / 3, 0, 1 / 3], abs=0.02)
