import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from helpers import ROOT, STORED, damaged
from rs_agents import make_agent
from rs_agents.sb3.policy import ALGORITHMS, algorithm_class
from rs_gym import make_scenario
from rs_train import compare, evaluate
from rs_train.alpharank.recipe import make_recipe, read_recipe, scenario_recipe
from rs_train.alpharank.training import train_alpharank
from rs_train.cli.train import SB3_ALGORITHMS
from rs_train.sb3.recipe import SB3Recipe
from rs_train.sb3.training import train_sb3

SMALL = {"scenario": "tight", "n_alternatives": 3, "budget": 9}
SHORT = read_recipe(STORED / "v1-recipe.toml")
SHORT_PPO = SB3Recipe(
    algorithm="ppo",
    scenario=SMALL,
    hyperparameters={"n_envs": 8, "batch_size": 64},
    minutes=None,
    steps=1024,
)


class Stop(Exception):
    pass


def stop_after(rounds):
    entries = []

    def on_round(entry):
        entries.append(entry)
        if len(entries) == rounds:
            raise Stop

    return on_round


@pytest.mark.parametrize(
    ("network", "stage"),
    [
        ("shared", {"method": "rollout", "base": "aoap", "states": 20_000}),
        ("shared", {"method": "pathwise", "steps": 40, "problems_per_step": 2}),
        ("paper", {"method": "rollout", "base": "aoap", "states": 60_000, "dropout": 0.02}),
    ],
)
def test_each_method_learns_from_scratch(tmp_path, network, stage):
    settings = {"network": network, "scenarios": ["tight"], "held_out_episodes": 1000}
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


def test_version_1_checkpoints_resume(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    entries = train_alpharank(SHORT, tmp_path / "v1-shared.safetensors").notes["history"]
    assert [entry["method"] for entry in entries] == [
        "start",
        "rollout",
        *["pathwise"] * 2,
        "value",
    ]
    assert train_sb3(SHORT_PPO, tmp_path / "v1-ppo.zip").rs_training["history"][-1]["steps"] == 1024
    assert (
        evaluate(f"sb3:ppo:{STORED / 'v1-ppo.zip.checkpoint'}", make_scenario(**SMALL), 99).pcs
        > 0.4
    )


@given(content=damaged((ROOT / "train" / "recipes" / "default.toml").read_bytes()))
def test_a_damaged_recipe_reads_or_is_named(tmp_path, content):
    (tmp_path / "mine.toml").write_bytes(content)
    try:
        assert read_recipe(tmp_path / "mine.toml").stages
    except ValueError as error:
        assert "mine.toml" in str(error)


@pytest.mark.parametrize(
    ("n", "states", "message"), [(1001, 1, "dcr:alpharank:FILE"), (1000, 10**6, "at most 50,000")]
)
def test_training_that_would_not_fit_is_refused(tmp_path, n, states, message):
    scenario = {"n_alternatives": n, "budget": 9 * n}
    recipe = {"scenarios": [scenario], "stages": [{"method": "rollout", "states": states}]}
    with pytest.raises(ValueError, match=message):
        train_alpharank(make_recipe(recipe), tmp_path / "w")


def test_default_sizes_shrink_as_the_problem_grows():
    def cells(n):
        scenario = {"n_alternatives": n, "budget": 9 * n}
        recipe = SB3Recipe(algorithm="dqn", scenario=scenario)
        buffer = recipe.make_model(recipe.make_env(), "cpu").buffer_size
        return np.array([scenario_recipe(scenario).stages[0].states, buffer]) * n

    assert (cells(1000) <= cells(50)).all()


def test_an_unusable_device_is_named(tmp_path):
    with pytest.raises(ValueError, match="device 'cuda:99' cannot be used"):
        train_alpharank(SHORT, tmp_path / "w", device="cuda:99")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_trains_to_an_ordinary_file(tmp_path, algorithm):
    assert algorithm in SB3_ALGORITHMS.split()
    recipe = SB3Recipe(algorithm=algorithm, scenario=SMALL, minutes=None, steps=2300)
    untrained = recipe.make_model(recipe.make_env(), "cpu").policy.parameters_to_vector()
    train_sb3(recipe, tmp_path / "m.zip")
    model = algorithm_class(algorithm).load(tmp_path / "m.zip")
    assert algorithm == "ars" or model.gamma == 1
    assert not np.array_equal(model.policy.parameters_to_vector(), untrained)
    result = evaluate(f"sb3:{algorithm}:{tmp_path / 'm.zip'}", make_scenario(**SMALL), 50)
    assert result.shares.sum() == pytest.approx(1)


def test_ppo_learns_with_our_recipe(tmp_path):
    recipe = SB3Recipe(algorithm="ppo", scenario={"scenario": "tight"}, minutes=None, steps=400_000)
    train_sb3(recipe, tmp_path / "m.zip")
    assert compare(["ea", f"sb3:ppo:{tmp_path / 'm.zip'}"], "tight", 2000).difference(1).mean > 0.08


def test_sb3_training_resumes_and_takes_the_family(tmp_path):
    recipe = replace(SHORT_PPO, scenario={"scenario": "family", "n_alternatives": 3})
    with pytest.raises(Stop):
        train_sb3(recipe, tmp_path / "m.zip", on_round=stop_after(3))
    with pytest.raises(ValueError, match="other settings"):
        train_sb3(SHORT_PPO, tmp_path / "m.zip")
    history = train_sb3(recipe, tmp_path / "m.zip").rs_training["history"]
    assert [entry["steps"] for entry in history] == list(range(128, 1025, 128))
