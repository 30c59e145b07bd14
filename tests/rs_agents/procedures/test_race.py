import numpy as np

from rs_gym import make_scenario
from rs_train import compare, evaluate


def test_it_is_ahead_of_halving_on_paired_skewed_outputs():
    rng = np.random.default_rng(0)
    behind = np.linspace(-1, 1, 40) ** 2 + np.linspace(0, 0.3, 40)
    table = -np.exp(0.5 * rng.normal(rng.normal(0, 1, (2000, 1)) + behind, 0.3, (2000, 40)))
    gain = compare(["halving", "race"], make_scenario(replications=table, budget=600), 2000)
    assert gain.difference("race").mean > 2 * gain.difference("race").stderr


def test_a_design_that_diverges_costs_the_others_nothing():
    rng = np.random.default_rng(0)
    table = rng.normal(0, 3, (2000, 1)) + rng.normal(np.linspace(0, 0.5, 10), 0.5, (2000, 10))
    without, beside = (
        evaluate("race", make_scenario(replications=each, budget=200), 2000)
        for each in (table, np.c_[table, -rng.lognormal(8, 3, 2000)])
    )
    assert beside.pcs > without.pcs - 0.04


def test_a_rare_prize_is_found_about_as_often_as_by_equal_allocation():
    table = np.random.default_rng(0).normal([-0.5, 0, -0.1, -0.2, -0.3], 0.3, (4000, 5))
    table[::20, 0] += 20
    results = compare(["ea", "race"], make_scenario(replications=table, budget=500), 2000)
    assert results.difference("race").mean > -0.05
