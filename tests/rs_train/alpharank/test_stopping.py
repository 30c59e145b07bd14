import pytest

from helpers import STORED
from rs_gym import make_scenario
from rs_train import compare
from rs_train.alpharank.recipe import make_recipe
from rs_train.alpharank.training import train_alpharank

# The default rule goes on too long with these weights, which hardly know what to sample.
POOR = STORED / "v1-shared.safetensors"
COSTLY = {"scenario": "tight", "budget": 200, "sample_cost": 0.004}


def test_a_fitted_stop_earns_more_than_the_default_rule(tmp_path):
    stage = {"method": "stop", "states": 20_000, "epochs": 30}
    settings = {"scenarios": [COSTLY], "stages": [stage], "held_out_episodes": 500}
    train_alpharank(make_recipe(settings | {"start_from": str(POOR)}), tmp_path / "out")
    agents = [f"alpharank:{path}" for path in (POOR, tmp_path / "out")]
    gain = compare(agents, make_scenario(**COSTLY), 1000).difference(1)
    assert gain.mean > 4 * gain.stderr


def test_it_needs_a_cost(tmp_path):
    with pytest.raises(ValueError, match="needs a problem with a sample_cost"):
        train_alpharank(
            make_recipe({"scenarios": ["tight"], "stages": [{"method": "stop"}]}), tmp_path / "out"
        )
