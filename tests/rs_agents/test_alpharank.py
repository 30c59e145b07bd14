import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given

from helpers import ROOT, STORED, damaged, random_beliefs
from rs_agents import make_agent
from rs_agents.alpharank.weights import SHIPPED, load_model
from rs_gym import make_scenario, posterior_pcs
from rs_gym.episodes import warmed_up
from rs_train import compare
from rs_train.alpharank.recipe import make_recipe, read_recipe

PROBLEM = make_scenario("tight").problem


@pytest.mark.parametrize(("scenario", "episodes"), [("low", 4000), ("unequal", 25_000)])
def test_the_shipped_network_beats_kg(scenario, episodes):
    gain = compare(["kg", "alpharank"], scenario, episodes, seed=3).difference(1)
    assert gain.mean > 3 * gain.stderr


@pytest.mark.parametrize("scenario", ["tight", "low"])
def test_the_papers_network_beats_its_bases(scenario):
    results = compare(["alpharank:paper", "ea", "aoap"], scenario, 8000, seed=3)
    for base in ("ea", "aoap"):
        gain = results.difference(0, base)
        assert gain.mean > 3 * gain.stderr


def test_the_papers_network_says_how_to_train_for_another_problem():
    with pytest.raises(ValueError, match="rs-gym train alpharank --network paper"):
        make_agent("alpharank:paper", make_scenario("wide").problem)


def test_the_value_predicts_the_final_pcs_and_can_end_a_rollout():
    scenario, agent = make_scenario("tight"), make_agent("alpharank", PROBLEM)
    instances, belief = warmed_up(scenario, np.zeros(3000, np.uint64), np.arange(3000))
    predicted, today = agent.value(belief), posterior_pcs(belief)
    rollout = make_agent("rollout[use_value=true]:alpharank", PROBLEM)
    q_values = rollout.decide(belief.take(np.arange(50))).q_values
    assert q_values.mean() == pytest.approx(predicted[:50].mean(), abs=0.05)
    while belief.remaining[0]:
        actions = agent.act(belief)[None]
        belief.update(actions, scenario.source.draw(instances, actions))
    assert (
        today.mean() + 0.2
        < predicted.mean()
        == pytest.approx(posterior_pcs(belief).mean(), abs=0.025)
    )


def test_exploration_decays_with_the_budget():
    greedy, exploring = (make_agent("alpharank", PROBLEM, epsilon=e) for e in (0, 1))
    early, late = (random_beliefs(2000, remaining=left) for left in (5000, 1))
    assert np.mean(greedy.act(early) != exploring.act(early)) > 0.7
    assert np.mean(greedy.act(late) != exploring.act(late)) < 0.05


@pytest.mark.parametrize("name", ["default", "paper-tight", "paper-low"])
def test_shipped_weights_are_small_and_come_from_their_recipe(name):
    path = SHIPPED / f"{name}.safetensors"
    assert path.stat().st_size < 1_000_000
    recipe = read_recipe(ROOT / "train" / "recipes" / f"{name}.toml")
    assert make_recipe(load_model(path).notes["recipe"]) == recipe


@pytest.mark.parametrize("kind", ["shared", "paper"])
def test_version_1_weights_act_as_they_did(kind):
    agent = make_agent(f"alpharank:{STORED / f'v1-{kind}.safetensors'}", PROBLEM)
    expected = np.loadtxt(STORED / f"v1-{kind}-scores.txt")
    assert agent.scores(random_beliefs(4, n=3)) == pytest.approx(expected, abs=1e-3)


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
