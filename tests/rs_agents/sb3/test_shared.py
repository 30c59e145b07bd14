import pytest
import torch
from stable_baselines3 import PPO

from rs_agents.sb3.shared import SharedPolicy
from rs_agents.sb3.wrappers import VecFeatureObservation
from rs_gym.sb3 import make_vec_env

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
