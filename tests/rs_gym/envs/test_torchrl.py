import numpy as np
import pytest
import torch

from helpers import make, make_vec
from rs_gym import make_scenario

envs = pytest.importorskip("torchrl.envs")


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"scenario": "family", "reward": "shaped", "dtype": "float32"},
        {"scenario": make_scenario("tight")},
    ],
)
def test_torchrl_plays_our_episodes(arguments):
    env = envs.GymEnv("RankSelection-v0", categorical_action_encoding=True, **arguments)
    envs.check_env_specs(env)
    env.set_seed(3)
    played = env.rollout(1000)
    ours = make(**arguments)
    ours.reset(seed=3)
    ours.reset()  # TorchRL's set_seed has made the first
    steps = [ours.step(action) for action in played["action"].tolist()]
    assert np.array_equal(played["next", "observation"], [step[0] for step in steps])
    assert played["next", "reward"].sum() == pytest.approx(sum(step[1] for step in steps), 1e-5)
    assert steps[-1][2]


def test_torchrl_takes_the_native_vector_environment_and_a_network():
    copies = make_vec(4, scenario="tight", dtype="float32", autoreset_mode="SameStep")
    env = envs.GymWrapper(copies, categorical_action_encoding=True)
    network = torch.nn.Linear(41, 10)
    played = env.rollout(
        90,
        lambda observation: network(observation).argmax(-1),
        break_when_any_done=False,
    )
    assert played["observation"][..., -1].tolist() == [[40 - t % 40 for t in range(90)]] * 4
    assert played["next", "terminated"].sum() == 8
