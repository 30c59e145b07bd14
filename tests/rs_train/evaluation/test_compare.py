import pytest

from rs_gym import make_scenario
from rs_train import compare, evaluate


@pytest.mark.parametrize("agent", ["kg", "alpharank", "halving"])
def test_a_curves_point_is_a_run_at_that_budget(agent):
    point = evaluate(agent, "tight", 300, budgets=[30]).curve[0]
    alone = evaluate(agent, make_scenario("tight", budget=30), 300)
    assert point == pytest.approx((30, alone.pcs, alone.stderr))


def test_the_budget_to_reach_a_pcs():
    results = compare(["ea", "kg"], "tight", 4000, target_pcs=0.58)
    ea, kg = (result.budget_to_reach(0.58) for result in results)
    assert kg < 50 < ea
    again = evaluate("ea", make_scenario("tight", budget=round(ea)), 4000)
    assert again.pcs == pytest.approx(0.58, abs=0.01)
