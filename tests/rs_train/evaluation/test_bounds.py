import pytest

from rs_gym import make_scenario
from rs_train.evaluation.bounds import ceiling


@pytest.mark.parametrize(("name", "pcs"), [("high", 0.913), ("medium", 0.794), ("wide", 0.850)])
def test_the_ceiling(name, pcs):
    assert ceiling(make_scenario(name)) == pytest.approx(pcs, abs=0.001)
