import pytest
from hypothesis import given

from helpers import PROCEDURES, RULES, scenarios
from rs_train import compare

POLICIES = [*RULES, "alpharank", "rollout[runs=8]:kg"]


@given(scenarios)
def test_every_agent_spends_exactly_the_budget(scenario):
    for result in compare([*POLICIES, "ttts", *PROCEDURES, "auto", "helpers:Greedy"], scenario, 3):
        assert result.shares.sum() == pytest.approx(1, abs=1e-12), result.agent
        assert ((result.scores >= 0) & (result.scores <= 1)).all(), result.agent
