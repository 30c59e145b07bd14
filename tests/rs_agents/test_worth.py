import pytest

from rs_gym import make_scenario
from rs_train import compare, evaluate


@pytest.mark.parametrize("cost", [0.01, 0.003])
def test_the_default_rule_is_near_the_optimum(cost):
    scenario = make_scenario(n_alternatives=2, n0=1, budget=60, prior_var=0.3, sample_cost=cost)
    behind = compare(["kg", "optimal"], scenario, 10_000).difference("optimal")
    assert -3 * behind.stderr < behind.mean < 0.012


def test_it_beats_every_fixed_budget():
    scenario = make_scenario("high", budget=600)
    curve = evaluate("kg", scenario, 2000, budgets=24).curve
    stopping = evaluate("kg", scenario.with_cost(0.001), 2000)
    assert stopping.mean_return > max(pcs - 0.001 * budget for budget, pcs, _ in curve) + 0.02
