import pickle

import numpy as np
import pytest

from helpers import make, make_vec
from rs_agents import make_agent
from rs_gym.worlds.base import Instances, World

FAMILY = {"scenario": "family", "n_alternatives": 4, "samples_each": (3, 6)}


@pytest.mark.parametrize("changes", [{}, {"dtype": "float32"}, {"unknown_noise": 1}])
@pytest.mark.parametrize("spec", ["kg", "alpharank"])
def test_one_agent_predicts_on_every_episode_of_the_family(spec, changes):
    envs = make_vec(8, **FAMILY, **changes)
    agent, ends = make_agent(spec, envs.problem), 0
    observations = envs.reset(seed=0)[0]
    for _ in range(50):
        actions = agent.act(envs.belief)
        assert np.array_equal(agent.predict(observations)[0], actions)
        assert agent.predict(observations[5])[0] == actions[5]
        stale, (observations, _, ended, _, _) = observations, envs.step(actions)
        ends += ended.sum()
    assert ends > 16
    with pytest.raises(ValueError, match="that environment's current ones"):
        agent.predict(stale)


def test_an_agent_is_reset_as_each_episode_begins():
    env, resets = make(**FAMILY), []
    agent = make_agent("kg", env.unwrapped.problem)
    agent.reset = lambda n_episodes, rng: resets.append(n_episodes)
    for episode in range(5):
        observation, ended = env.reset(seed=episode)[0], False
        while not ended:
            observation, _, ended, _, _ = env.step(agent.predict(observation)[0])
        assert len(resets) == episode + 1


def test_the_problem_leads_to_no_truth():
    env = make(**FAMILY)
    env.reset(seed=0)
    everything = pickle.dumps(env.unwrapped.problem)
    assert b"Playing" in everything
    assert World.__module__.rpartition(".")[0].encode() not in everything
    assert Instances.__name__.encode() not in everything
