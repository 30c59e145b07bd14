from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest

from helpers import RULES, random_beliefs
from rs_agents import make_agent
from rs_gym import make_scenario

PROBLEM = make_scenario().problem


POLICIES = [*RULES, "alpharank", "rollout[runs=8]:kg"]


@pytest.mark.parametrize("name", POLICIES)
@pytest.mark.parametrize("change", [{"shift": 1e6}, {"scale": 1e-9}, {"scale": 1e9}])
@pytest.mark.parametrize("noise", [{}, {"noise_var": None}])
def test_shifts_and_scales_change_nothing(name, change, noise):
    agent = make_agent(name, PROBLEM)
    assert np.array_equal(*(agent.act(random_beliefs(**c, **noise)) for c in ({}, change)))


@pytest.mark.parametrize("name", ["ocba", "kg", "aoap", "sop", "ei", "daa", "alpharank"])
def test_relabelling_relabels_the_action_and_padding_is_ignored(name):
    agent, order = make_agent(name, PROBLEM), np.array([3, 0, 5, 1, 2, 4])
    assert np.array_equal(
        order[agent.act(random_beliefs(order=order))], agent.act(random_beliefs())
    )
    padded = random_beliefs(mask=np.arange(6) < 4)
    assert np.array_equal(agent.act(padded), agent.act(random_beliefs(order=slice(4))))


@pytest.mark.parametrize("name", POLICIES)
@pytest.mark.parametrize("noise_var", [1.0, None])
def test_predict_agrees_with_act(name, noise_var):
    envs = gym.make_vec("RankSelection-v0", 5, scenario="medium", budget=35, noise_var=noise_var)
    agent, observations = make_agent(name, envs.problem), envs.reset(seed=0)[0]
    for _ in range(15):
        actions, state = agent.predict(observations)
        assert state is None
        assert np.array_equal(actions, agent.act(envs.belief))
        assert agent.predict(observations[3])[0] == actions[3]
        observations = envs.step(actions)[0]


def test_predict_serves_two_threads_and_follows_a_change_of_problem():
    agent = make_agent("kg", PROBLEM)
    for scenario in ("high", "unequal"):
        envs = gym.make_vec("RankSelection-v0", 2000, scenario=scenario)
        observations, agent.problem = envs.reset(seed=0)[0], envs.problem
        with ThreadPoolExecutor(2) as threads:
            actions = [action for action, _ in threads.map(agent.predict, observations)]
        assert np.array_equal(actions, agent.act(envs.belief))


def test_predict_explains_misuse():
    with pytest.raises(TypeError, match="use evaluate, compare or select_best"):
        make_agent("halving", PROBLEM).predict(np.zeros(41))
    with pytest.raises(ValueError, match="has length 41"):
        make_agent("kg", PROBLEM).predict(np.zeros(13))
    observation = gym.make("RankSelection-v0").reset(seed=0)[0]
    with pytest.raises(ValueError, match="not normalised"):
        make_agent("kg", PROBLEM).predict(observation / 0.7)
    with pytest.raises(ValueError, match="must be finite"):
        make_agent("kg", PROBLEM).predict(np.append(np.nan, observation[1:]))
