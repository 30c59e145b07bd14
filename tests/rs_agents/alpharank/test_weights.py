import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given

from helpers import ROOT, STORED, damaged, random_beliefs
from rs_agents import make_agent
from rs_agents.alpharank.weights import SHIPPED, load_model
from rs_gym import make_scenario
from rs_train import compare
from rs_train.alpharank.recipe import make_recipe, read_recipe

PROBLEM = make_scenario("tight").problem


@pytest.mark.parametrize("name", ["default", "paper-tight", "paper-low"])
def test_shipped_weights_are_small_and_come_from_their_recipe(name):
    path = SHIPPED / f"{name}.safetensors"
    assert path.stat().st_size < 1_000_000
    recipe = read_recipe(ROOT / "train" / "recipes" / f"{name.replace('default', 'general')}.toml")
    assert make_recipe(load_model(path).notes["recipe"]) == recipe


@pytest.mark.parametrize("kind", ["shared", "paper"])
def test_version_1_weights_act_as_they_did(kind):
    agent = make_agent(f"alpharank:{STORED / f'v1-{kind}.safetensors'}", PROBLEM)
    expected = np.loadtxt(STORED / f"v1-{kind}-scores.txt")
    assert agent.scores(random_beliefs(4, n=3)) == pytest.approx(expected, abs=1e-3)


def test_version_2_weights_act_as_they_did_and_each_episode_has_its_own_set():
    first, both = (make_agent(f"alpharank:{STORED}/v{k}-shared.safetensors", PROBLEM) for k in "12")
    expected = np.loadtxt(STORED / "v2-shared-scores.txt")
    assert both.scores(random_beliefs(4, n=3, top=2)) == pytest.approx(expected, abs=1e-3)
    mixed = random_beliefs(2, n=3, prior_var=[[1], [np.inf]])
    changes = np.abs(both.scores(mixed) - first.scores(mixed)).max(axis=1)
    assert changes[0] < 1e-5 < changes[1]
    alone = [both.value(mixed.take(np.array([e])))[0] for e in range(2)]
    assert both.value(mixed) == pytest.approx(alone, abs=1e-5)


@given(content=damaged((STORED / "v1-shared.safetensors").read_bytes()))
def test_damaged_weights_are_refused(tmp_path, content):
    (tmp_path / "mine").write_bytes(content)
    try:
        model = load_model(tmp_path / "mine")
    except ValueError as error:
        assert "mine" in str(error)
    else:
        np.testing.assert_equal(model.weights, load_model(STORED / "v1-shared.safetensors").weights)


def test_mismatched_files_are_named(tmp_path):
    safetensors.numpy.save_file({"x": np.zeros(1)}, tmp_path / "other")
    with pytest.raises(ValueError, match="does not hold rs-gym alpharank weights"):
        load_model(tmp_path / "other")
    with pytest.raises(ValueError, match="serve up to 3 alternatives"):
        compare([f"alpharank:{STORED / 'v1-paper.safetensors'}"], "tight", 2)
