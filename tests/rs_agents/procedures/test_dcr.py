import numpy as np
import pytest

from rs_gym import make_scenario
from rs_train import compare, evaluate


@pytest.mark.parametrize(
    ("options", "survivors"),
    [
        ("seeded=false", [11, 2, 1]),
        ("final=12", [11, 1]),
        ("group_size=2,schedule=fbkt", [51, 26, 13, 7, 4, 2, 1]),
        ("group_size=500", [1]),
    ],
)
def test_dcr_rounds_with_uneven_groups(options, survivors):
    scenario = make_scenario("large", n_alternatives=101, budget=907)
    result = evaluate(f"dcr[{options}]:kg", scenario, 200, score="truth")
    assert [round_.survivors for round_ in result.rounds] == survivors
    assert sum(round_.budget for round_ in result.rounds) == 907
    assert result.pcs == pytest.approx(np.prod([1 - round_.lost for round_ in result.rounds]))
    assert 0.5 < result.bonferroni_bound <= result.pcs + 1e-12


def test_dcr_pads_for_a_network_of_fixed_size():
    scenario = make_scenario("tight", n_alternatives=47, budget=235)
    assert compare(["ea", "dcr:alpharank:paper"], scenario, 300).difference(1).mean > 0.08
