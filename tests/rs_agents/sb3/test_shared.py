import numpy as np
import pytest
import torch
from stable_baselines3 import PPO

from rs_agents import SB3Policy
from rs_agents.sb3.policy import ALGORITHMS
from rs_agents.sb3.shared import SharedPolicy
from rs_agents.sb3.wrappers import VecFeatureObservation
from rs_gym import make_scenario
from rs_gym.sb3 import make_vec_env
from rs_train import evaluate
from rs_train.sb3.recipe import SB3Recipe

SMALL = {"scenario": "tight", "n_alternatives": 4, "budget": 12}


@pytest.mark.parametrize("wrap", [lambda env: env, VecFeatureObservation])
def test_the_shared_policy_treats_labels_alike(wrap):
    env = wrap(make_vec_env(3, 0, **SMALL))
    policy, observations = PPO(SharedPolicy, env, batch_size=3).policy, env.reset()
    relabelled, cut = observations.copy(), observations.shape[1] // 4 * 4
    relabelled[:, :cut] = observations[:, :cut].reshape(3, -1, 4)[..., ::-1].reshape(3, -1)
    first, second = (
        policy.get_distribution(torch.tensor(x)).distribution.logits
        for x in (observations, relabelled)
    )
    assert torch.allclose(first, second.flip(1), atol=1e-6)
    assert not torch.allclose(first, second, atol=1e-6)


@pytest.mark.parametrize("features", [False, True])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_acts_alike_whatever_the_labels(algorithm, features):
    recipe = SB3Recipe(algorithm=algorithm, scenario=SMALL, features=features)
    model = recipe.make_model(recipe.make_env(), "cpu")
    size = model.observation_space.shape[0]
    observations = np.random.default_rng(0).standard_normal((40, size))
    relabelled, cut = observations.copy(), size // 4 * 4
    relabelled[:, :cut] = observations[:, :cut].reshape(40, -1, 4)[..., ::-1].reshape(40, -1)
    first, second = (model.predict(x, deterministic=True)[0] for x in (observations, relabelled))
    if first.ndim == 2:
        first, second = first.argmax(axis=1), second.argmax(axis=1)
    assert (first == 3 - second).all()

    wide = make_scenario("wide", budget=55)
    if algorithm == "recurrentppo":
        with pytest.raises(ValueError, match="no memory"):
            SB3Policy(model, wide.problem)
    else:
        assert evaluate(SB3Policy(model, wide.problem), wide, 4).shares.sum() == pytest.approx(1)
