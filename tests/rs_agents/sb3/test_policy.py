import pickle

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import RecurrentPPO
from stable_baselines3 import DQN, PPO, SAC
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from rs_agents import SB3Policy, make_agent
from rs_agents.sb3.shared import SharedPolicy, SharedQPolicy
from rs_agents.sb3.wrappers import VecFeatureObservation, VecScoreAction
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
    with pytest.warns(UserWarning, match="its new environment has none"):
        SB3Policy(PPO.load(tmp_path / "m.zip", make_vec_env(1, **SMALL)), PROBLEM)
    with pytest.raises(ValueError, match="not normalised"):
        live.predict(env.normalize_obs(observations))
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


@pytest.mark.parametrize("algorithm", [PPO, DQN, SAC])
def test_a_loaded_model_with_a_new_environment(tmp_path, algorithm):
    plain = make_vec_env(8, 0, **SMALL)
    env = VecScoreAction(plain) if algorithm is SAC else plain
    sizes = {"n_steps": 8, "n_epochs": 1} if algorithm is PPO else {"buffer_size": 100}
    model = algorithm("MlpPolicy", env, seed=0, **sizes).learn(64)
    model.save(tmp_path / "m.zip")
    loaded = algorithm.load(tmp_path / "m.zip")
    loaded.set_env(env)
    observations = plain.reset()
    expected = SB3Policy(model, PROBLEM).predict(observations)[0]
    for each in (loaded, algorithm.load(tmp_path / "m.zip", env)):
        assert np.array_equal(SB3Policy(each, PROBLEM).predict(observations)[0], expected)


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_actions_are_drawn_from_the_models_distribution_when_asked(algorithm):
    env = make_vec_env(1, 0, **SMALL)
    model, observation = algorithm("MlpPolicy", env, seed=0), env.reset()
    if algorithm is PPO:
        model.policy.action_net.bias.data = torch.tensor([0.0, 1.0, -1.0, 0.5])
        distribution = model.policy.get_distribution(torch.tensor(observation)).distribution
        chances = distribution.probs[0].detach().numpy()
    else:
        model.exploration_rate = 0.4
        chances = 0.1 + 0.6 * np.eye(4)[model.predict(observation, deterministic=True)[0][0]]
    batch, draws = np.repeat(observation, 4000, axis=0), SB3Policy(model, PROBLEM)
    always = SB3Policy(model, PROBLEM, deterministic=False)
    for agent, options in ((draws, {"deterministic": False}), (always, {})):
        agent.reset(4000, np.random.default_rng(0))
        shares = np.bincount(agent.predict(batch, **options)[0], minlength=4) / 4000
        assert shares == pytest.approx(chances, abs=3.5 * 0.5 / 4000**0.5)
    assert set(draws.predict(batch)[0]) == {chances.argmax()}


def test_an_evaluation_of_drawn_actions_repeats_and_leaves_torchs_generator_alone(tmp_path):
    PPO("MlpPolicy", make_vec_env(1, **SMALL), seed=0).save(tmp_path / "m.zip")
    greedy, drawing = (
        make_agent(f"sb3{options}:ppo:{tmp_path / 'm.zip'}", PROBLEM)
        for options in ("", "[deterministic=false]")
    )
    state, scenario = torch.get_rng_state(), make_scenario(**SMALL)
    first = evaluate(drawing, scenario, 50).scores
    assert torch.equal(state, torch.get_rng_state())
    torch.manual_seed(1)
    assert np.array_equal(first, evaluate(drawing, scenario, 50).scores)
    assert not np.array_equal(first, evaluate(greedy, scenario, 50).scores)


@pytest.mark.parametrize("n", [2, 9])
@pytest.mark.parametrize("wrap", [lambda env: env, VecFeatureObservation])
@pytest.mark.parametrize(("algorithm", "policy"), [(PPO, SharedPolicy), (DQN, SharedQPolicy)])
def test_shared_weights_serve_another_number_of_alternatives(algorithm, policy, wrap, n):
    sizes = {"buffer_size": 64} if algorithm is DQN else {}
    model = algorithm(policy, wrap(make_vec_env(1, **SMALL)), seed=0, **sizes)
    env = make_vec_env(64, scenario="tight", n_alternatives=n)
    twin = algorithm(policy, wrap(env), seed=1, **sizes)
    twin.set_parameters(model.get_parameters())
    expected = twin.predict(twin.env.reset(), deterministic=True)[0]
    agent = SB3Policy(model, env.problem)
    assert len(set(expected)) > 1
    assert np.array_equal(agent.act(env.belief), expected)
    assert np.array_equal(agent.predict(env.belief.observations())[0], expected)
    assert len(set(agent.predict(env.belief.observations(), deterministic=False)[0])) > 1


@pytest.mark.parametrize("told", [False, True])
@pytest.mark.parametrize("wrap", [lambda env: env, VecFeatureObservation])
def test_predict_on_the_family_whose_episodes_end_at_different_steps(wrap, told):
    plain = make_vec_env(16, scenario="family", n_alternatives=3, samples_each=(3, 5))
    env = wrap(plain)
    model = RecurrentPPO("MlpLstmPolicy", env, seed=0, policy_kwargs={"lstm_hidden_size": 8})
    on_raw, on_its_own = (SB3Policy(model, plain.problem) for _ in range(2))
    observations, state, starts = env.reset(), None, np.ones(16, bool)
    for _ in range(30):
        expected, state = model.predict(observations, state, starts, deterministic=True)
        got = on_raw.predict(plain.belief.observations(), None, starts if told else None)[0]
        assert np.array_equal(got, expected)
        assert np.array_equal(on_its_own.predict(observations, None, starts)[0], expected)
        observations, _, starts, _ = env.step(expected)
    if env is not plain:
        with pytest.raises(ValueError, match="needs episode_start"):
            on_its_own.predict(observations)
