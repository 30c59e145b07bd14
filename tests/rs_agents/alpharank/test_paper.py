import pytest

from rs_agents import make_agent
from rs_gym import make_scenario
from rs_train import compare


@pytest.mark.parametrize("scenario", ["tight", "low"])
def test_the_papers_network_beats_its_bases(scenario):
    results = compare(["alpharank:paper", "ea", "aoap"], scenario, 8000, seed=3)
    for base in ("ea", "aoap"):
        gain = results.difference(0, base)
        assert gain.mean > 3 * gain.stderr


def test_the_papers_network_says_how_to_train_for_another_problem():
    with pytest.raises(ValueError, match="rs-gym train alpharank --network paper"):
        make_agent("alpharank:paper", make_scenario("wide").problem)
