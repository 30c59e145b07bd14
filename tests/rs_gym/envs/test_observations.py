import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import PPO

from helpers import STORED, make, make_vec
from rs_agents import make_agent
from rs_gym.sb3 import make_vec_env


@pytest.mark.parametrize("dtype", [np.float32, "float32", np.dtype("f4")])
def test_float32_rounds_the_same_episodes(dtype):
    wide, single, vector = make_vec(2), make(dtype=dtype), make_vec(2, dtype=dtype)
    sb3, agent = make_vec_env(2, 0, dtype=dtype), make_agent("kg", wide.problem)
    expected, one, many = (env.reset(seed=0)[0] for env in (wide, single, vector))
    theirs = sb3.reset()
    for _ in range(20):
        for got in (np.array([one, many[1]]), many, theirs):
            np.testing.assert_allclose(got, expected.astype(np.float32), 1e-6, strict=True)
        assert one in single.observation_space
        assert many in vector.observation_space
        actions = agent.predict(many)[0]
        expected, many, theirs = (env.step(actions)[0] for env in (wide, vector, sb3))
        one = single.step(actions[0])[0]


@pytest.mark.parametrize("dtype", [np.float16, int, "single precision", 32])
def test_another_dtype_is_refused(dtype):
    with pytest.raises(ValueError, match="dtype must be one of float64, float32"):
        make(dtype=dtype)


def test_what_float32_cannot_hold_is_an_error():
    with pytest.raises(ValueError, match="too large for float32"):
        make(true_means=[0, 1e40], dtype=np.float32).reset(seed=0)


@pytest.mark.filterwarnings("ignore:.*precision lowered by casting")
def test_gymnasiums_dtype_wrappers_take_the_space():
    single = gym.wrappers.DtypeObservation(make(), np.float32)
    vector = gym.wrappers.vector.DtypeObservation(make_vec(2), np.float32)
    for env in (single, vector):
        observation = env.reset(seed=0)[0]
        assert observation.dtype == np.float32
        assert observation in env.observation_space


def test_a_released_model_of_the_raw_observation_trains_on():
    small = {"scenario": "tight", "n_alternatives": 3, "budget": 9}
    model = PPO.load(STORED / "v1-ppo-raw.zip", make(**small))
    assert model.observation_space.high[0] == 1e150
    model.set_env(make_vec_env(1, **small))
    assert model.learn(8).num_timesteps == 8
    with pytest.raises(ValueError, match="Observation spaces do not match"):
        model.set_env(make(**small | {"budget": 10}))
