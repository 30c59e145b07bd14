import numpy as np
import pytest

from helpers import python
from rs_train import compare


@pytest.mark.parametrize(
    ("scenario", "reference"),
    [
        ("high", [0.8178, 0.8868, 0.8859, 0.8923]),
        ("medium", [0.5345, 0.6523, 0.6203, 0.6580]),
        ("low", [0.1559, 0.1646, 0.1680, 0.1776]),
        ("unequal", [0.5242, 0.6126, 0.6123, 0.6381]),
        ("tight", [0.4918, 0.6020, 0.5833, 0.6078]),
        ("wide", [0.3864, 0.6590, 0.5511, 0.6764]),
    ],
)
def test_rules_match_an_independent_implementation(scenario, reference):
    episodes, their_error = (4000, 0.0013) if scenario == "wide" else (30_000, 0.0004)
    results = compare(["ea", "ocba", "aoap", "kg"], scenario, episodes, seed=1)
    for result, pcs in zip(results, reference, strict=True):
        assert result.pcs == pytest.approx(pcs, abs=3.5 * np.hypot(result.stderr, their_error))
        assert result.pcs < results.bounds.get("ceiling", 1)


def test_rules_and_the_shipped_network_run_without_torch():
    script = (
        "import sys, rs_agents, rs_cli; from rs_train import compare;"
        "compare(['kg', 'alpharank'], 'tight', 2); print('torch' in sys.modules)"
    )
    assert python("-c", script) == "False\n"
