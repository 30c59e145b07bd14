import numpy as np
import pytest

from helpers import random_beliefs
from rs_agents import make_agent
from rs_gym import make_scenario, posterior_pcs
from rs_gym.episodes import Episodes
from rs_train import compare

PROBLEM = make_scenario("tight").problem


@pytest.mark.parametrize(("scenario", "episodes"), [("low", 4000), ("unequal", 25_000)])
def test_the_shipped_network_beats_kg(scenario, episodes):
    gain = compare(["kg", "alpharank"], scenario, episodes, seed=3).difference(1)
    assert gain.mean > 3 * gain.stderr


def test_the_value_predicts_the_final_pcs_and_can_end_a_rollout():
    scenario, agent = make_scenario("tight"), make_agent("alpharank", PROBLEM)
    episodes = Episodes.begin(scenario, 0, range(3000))
    belief = episodes.belief
    predicted, today = agent.value(belief), posterior_pcs(belief)
    rollout = make_agent("rollout[use_value=true]:alpharank", PROBLEM)
    q_values = rollout.decide(belief.take(np.arange(50))).q_values
    assert q_values.mean() == pytest.approx(predicted[:50].mean(), abs=0.05)
    while belief.remaining[0]:
        actions = agent.act(belief)[None]
        episodes.sample(actions)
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
