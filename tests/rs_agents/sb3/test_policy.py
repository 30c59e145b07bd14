import pickle

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from rs_agents import SB3Policy, make_agent
from rs_gym import make_scenario
from rs_gym.sb3 import make_vec_env
from rs_train import evaluate

SMALL = {"scenario": "tight", "n_alternatives": 4, "budget": 12}


PROBLEM = make_scenario(**SMALL).problem


def test_a_users_model_under_vecnormalize(tmp_path):
    env = VecNormalize(DummyVecEnv([lambda: gym.make("RankSelection-v0", **SMALL)]))
    model = PPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0).learn(128)
    model.save(tmp_path / "m.zip"), env.save(tmp_path / "n.pkl")
    envs = gym.make_vec("RankSelection-v0", 64, **SMALL)
    observations = envs.reset(seed=0)[0]
    expected = model.predict(env.normalize_obs(observations), deterministic=True)[0]
    assert not np.array_equal(expected, model.predict(observations, deterministic=True)[0])
    spec = f"sb3[normalizer={tmp_path / 'n.pkl'}]:ppo:{tmp_path / 'm.zip'}"
    live = SB3Policy(model, PROBLEM)
    for agent in (live, pickle.loads(pickle.dumps(live)), make_agent(spec, PROBLEM)):
        assert np.array_equal(agent.predict(observations)[0], expected)
    with pytest.raises(ValueError, match="trained under VecNormalize"):
        make_agent(f"sb3:ppo:{tmp_path / 'm.zip'}", PROBLEM)
    with pytest.raises(ValueError, match="trained for 4 alternatives, and this problem has 10"):
        make_agent(spec, make_scenario().problem)
    with pytest.raises(ValueError, match="not a readable PPO model"):
        make_agent(f"sb3:ppo:{tmp_path / 'n.pkl'}", PROBLEM)


def test_a_recurrent_state_is_carried_also_under_a_rollout():
    env = make_vec_env(16, 0, **SMALL)
    model = RecurrentPPO("MlpLstmPolicy", env, seed=0, policy_kwargs={"lstm_hidden_size": 8})
    agent, observations, state, forgot = SB3Policy(model, PROBLEM), env.reset(), None, False
    rollout = make_agent("rollout:kg", PROBLEM, runs=4, horizon=2)
    rollout.base = SB3Policy(model, PROBLEM)
    for _ in range(7):
        expected, state = model.predict(observations, state, deterministic=True)
        forgot |= (expected != model.predict(observations, deterministic=True)[0]).any()
        assert np.array_equal(agent.predict(observations)[0], expected)
        assert np.array_equal(rollout.decide(env.belief).base_actions, expected)
        observations = env.step(expected)[0]
    assert forgot


def test_a_model_serves_smaller_groups_in_dcr(tmp_path):
    PPO("MlpPolicy", make_vec_env(1, **SMALL), seed=0).save(tmp_path / "m.zip")
    result = evaluate(f"dcr[group_size=4]:sb3:ppo:{tmp_path / 'm.zip'}", "tight", 20)
    assert result.shares.sum() == pytest.approx(1)


def test_sb3s_evaluate_policy_takes_our_agents():
    env = make_vec_env(500, 0, scenario="tight", reward="posterior")
    mean, spread = evaluate_policy(make_agent("kg", env.problem), env, 2000)
    assert mean == pytest.approx(0.6078, abs=3.5 * spread / 2000**0.5)
