import numpy as np
import pytest

from rs_agents import make_agent
from rs_gym import make_scenario
from rs_train import compare
from rs_train.alpharank.recipe import make_recipe
from rs_train.alpharank.training import train_alpharank
from training_helpers import SHORT, Stop, stop_after


@pytest.mark.parametrize(
    ("network", "stage"),
    [
        ("shared", {"method": "rollout", "base": "aoap", "states": 20_000}),
        ("shared", {"method": "pathwise", "steps": 40, "problems_per_step": 2}),
        ("paper", {"method": "rollout", "base": "aoap", "states": 60_000, "dropout": 0.02}),
    ],
)
def test_each_method_learns_from_scratch(tmp_path, network, stage):
    settings = {"network": network, "scenarios": ["tight"], "held_out_episodes": 1000, "seed": 1}
    history = train_alpharank(make_recipe({**settings, "stages": [stage]}), tmp_path / "w").notes[
        "history"
    ]
    assert history[1]["pcs"] > history[0]["pcs"] + 0.02
    gain = compare(["ea", f"alpharank:{tmp_path / 'w'}"], "tight", 2000).difference(1)
    assert gain.mean > 0.05


@pytest.mark.parametrize("rounds", [2, 3])
def test_a_resumed_run_ends_with_the_same_weights(tmp_path, rounds):
    whole = train_alpharank(SHORT, tmp_path / "whole")
    with pytest.raises(Stop):
        train_alpharank(SHORT, tmp_path / "w", on_round=stop_after(rounds))
    with pytest.raises(ValueError, match="other settings"):
        train_alpharank(SHORT.model_copy(update={"seed": 1}), tmp_path / "w")
    resumed = train_alpharank(SHORT, tmp_path / "w")
    np.testing.assert_equal(resumed.weights, whole.weights)
    assert [e["pcs"] for e in resumed.notes["history"]] == [
        e["pcs"] for e in whole.notes["history"]
    ]
    with pytest.raises(FileExistsError, match="--overwrite"):
        train_alpharank(SHORT, tmp_path / "w")


def test_a_worse_round_is_not_kept(tmp_path):
    stage = {"method": "rollout", "base": "ea", "states": 500, "learning_rate": 1.0}
    settings = {"scenarios": ["tight"], "start_from": "shipped", "held_out_episodes": 1000}
    model = train_alpharank(make_recipe({**settings, "stages": [stage]}), tmp_path / "w")
    assert not model.notes["history"][1]["kept"]
    shipped = make_agent("alpharank", make_scenario().problem).model
    np.testing.assert_equal(model.weights, shipped.weights)
