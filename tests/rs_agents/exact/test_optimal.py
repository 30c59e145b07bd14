import numpy as np
import pytest

from helpers import RULES, three
from rs_agents import make_agent
from rs_gym import make_scenario
from rs_train import compare
from rs_train.evaluation.bounds import ceiling


@pytest.mark.parametrize(
    ("settings", "reference"),
    [
        ((1, 1, 1, 20), 0.844),
        ((0.1, 1, 1, 30), 0.663),
        ((0.001, 1, 5, 60), 0.389),
        ((0.25, [1, 4, 9], 1, 30), 0.634),
    ],
)
def test_the_optimum_matches_the_reference_and_no_agent_exceeds_it(settings, reference):
    results = compare(["optimal", *RULES, "alpharank"], three(*settings), 20_000)
    optimum = results.bounds["optimum"]
    assert optimum == pytest.approx(reference, abs=0.001)
    assert results[0].pcs == pytest.approx(optimum, abs=3.5 * results[0].stderr)
    for result in results:
        gain = results.difference(result.agent, "optimal")
        assert gain.mean <= 3.5 * gain.stderr
    assert "below optimum" in results.table()


def test_two_alike_alternatives_have_a_closed_form():
    scenario = make_scenario(n_alternatives=2, n0=1, budget=20)
    exact = 0.5 + np.arctan(10**0.5) / np.pi  # of equal allocation, which is optimal here
    assert make_agent("optimal", scenario.problem).pcs == pytest.approx(exact, abs=3e-4)
    assert exact < ceiling(scenario)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "needs 2 or 3 alternatives"),
        ({"n_alternatives": 3, "noise_var": None}, "known noise"),
        ({"n_alternatives": 3, "budget": 10**6}, "fits in 1 GiB up to"),
    ],
)
def test_optimal_refuses_what_does_not_fit(arguments, message):
    with pytest.raises(ValueError, match=message):
        make_agent("optimal", make_scenario(**arguments).problem)


@pytest.mark.parametrize(
    "terms", [{"sample_cost": 0.01}, {"top": 2}, {"top": 2, "sample_cost": 0.01}]
)
def test_with_a_cost_or_a_top_it_earns_its_value_and_no_rule_earns_more(terms):
    scenario = make_scenario(n_alternatives=3, n0=1, budget=11, noise_var=[1, 2, 4], **terms)
    results = compare(["optimal", "kg", "alpharank"], scenario, 20_000)
    value, returns = make_agent("optimal", scenario.problem).pcs, results[0].returns
    assert returns.mean() == pytest.approx(value, abs=3.5 * returns.std() / 20_000**0.5)
    assert all(d.mean < 3 * d.stderr for d in map(results.difference, (1, 2)))
