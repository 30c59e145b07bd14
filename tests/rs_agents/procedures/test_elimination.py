import pytest

from rs_gym import make_scenario
from rs_train import evaluate


@pytest.mark.parametrize("agent", ["halving", "fbkt"])
def test_a_small_budget_still_samples_every_alternative(agent):
    result = evaluate(agent, make_scenario("large", n_alternatives=1000, budget=3000), 1)
    assert result.shares.min() > 0
