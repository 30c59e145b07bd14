import numpy as np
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


def test_mean_samples_stand_beside_pcs_with_their_curve(tmp_path):
    scenario = make_scenario("high", budget=300, sample_cost=0.002)
    results = compare(["ea", "kg"], scenario, 300, sample_costs=[0.008, 0.0005], target_pcs=0.85)
    kg = results["kg"]
    costs, samples, pcs, _ = np.array(kg.cost_curve).T
    assert costs.tolist() == [0.008, 0.002, 0.0005]
    assert (np.diff([samples, pcs]) > 0).all()
    assert (samples[1], pcs[1]) == (kg.mean_samples, kg.pcs)
    assert kg.samples_to_reach(0.85) == pytest.approx(np.interp(0.85, pcs, samples))
    assert kg.mean_return == pytest.approx(kg.pcs - 0.002 * kg.mean_samples)
    assert results.difference("kg").mean == pytest.approx(kg.mean_return - results[0].mean_return)
    assert kg.shares.sum() == pytest.approx(1)
    assert f"{kg.mean_samples:.1f}" in results.table()
    assert results.to_frame("costs")["mean_samples"].tolist()[3:] == samples.tolist()
    assert "mean samples" in [axes.get_xlabel() for axes in results.plot().axes]
    for name in ("r.csv", "r.json"):
        results.save(tmp_path / name)
        assert str(samples[0]) in (tmp_path / name).read_text()
    with pytest.raises(ValueError, match="needs a scenario with a sample_cost"):
        compare(["kg"], "high", 10, sample_costs=[0.1])
