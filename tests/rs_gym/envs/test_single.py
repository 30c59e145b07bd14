import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common import env_checker

from helpers import THREE_STEPS, finish, make, make_vec, normal
from rs_gym.sb3 import make_vec_env

WORLDS = [
    {},
    {"scenario": "tight", "noise_var": None, "n0": 2, "reward": "shaped"},
    {"true_means": [1, 2, 3], "minimize": True, "reward": "opportunity_cost"},
    {"replications": np.random.default_rng(0).normal(size=(9, 3))},
    {"simulator": normal, "n_alternatives": 3, "reward": "posterior"},
    {"scenario": "family"},
    {"dtype": np.float32, "full_info": True},
]


@pytest.mark.parametrize("world", WORLDS)
def test_both_checkers_pass(world):
    check_env(make(**world).unwrapped, skip_render_check=bool(world))
    env_checker.check_env(make(**world))


def test_the_observation_and_the_episode_follow_the_layout():
    env = make(scenario="tight")
    observation, info = env.reset(seed=0)
    sample_mean, sample_var, mean, var = observation[:-1].reshape(4, 10)
    assert (observation.dtype, observation[-1], info) == (np.float64, 40, {})
    assert not sample_var.any()
    assert var == pytest.approx(0.3 / 1.3)
    assert mean == pytest.approx(sample_mean * 0.3 / 1.3)
    rewards, info = finish(env)
    assert len(rewards) == 40
    assert rewards[-1] == info["is_success"] == (info["true_means"].argmax() == info["selected"])


@pytest.mark.parametrize("action", [-1, 10, 1.5, "1", None])
def test_a_bad_action_changes_nothing(action):
    env, twin = make(), make()
    env.reset(seed=0), twin.reset(seed=0)
    with pytest.raises(ValueError, match="action must be an integer from 0 to 9"):
        env.step(action)
    assert np.array_equal(env.step(0)[0], twin.step(0)[0])


def test_steps_need_a_running_episode():
    env = make(**THREE_STEPS)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    env.reset()
    finish(env)
    with pytest.raises(gym.error.ResetNeeded, match="after the episode ended"):
        env.step(0)


def test_a_reset_leaves_the_last_observation_and_info_alone():
    env = make(true_means=[0, 1], n0=1, budget=3)
    env.reset(seed=0)
    last = env.step(0)
    saved = copy.deepcopy(last)
    env.reset(), env.step(1)
    np.testing.assert_equal(last, saved)


def test_one_seed_gives_a_repeatable_run_of_different_episodes():
    def five(env):
        return np.array([env.reset(seed=3 if k == 0 else None)[0] for k in range(5)])

    first = five(make_vec(4))
    assert np.array_equal(first, five(make_vec(4)))
    assert np.array_equal(first[:, 0], five(make()))
    assert len(np.unique(first[..., 0])) == 20


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_in_the_same_way(world, clone):
    env = make(**world)
    env.reset(seed=0)
    for _ in range(7):
        env.step(1)
    twin = clone(env)
    for step in range(20):
        np.testing.assert_equal(env.step(step % 3), twin.step(step % 3))


def test_an_option_that_would_do_nothing_is_refused():
    sb3 = make_vec_env(2)
    sb3.set_options({"budget": 60})
    with pytest.raises(ValueError, match="reset has no option 'budget'; it takes none"):
        sb3.reset()
    sb3.reset()
    for env in (make(), make_vec(2)):
        with pytest.raises(ValueError, match="reset has no option 'budget'"):
            env.reset(options={"budget": 60})
        with pytest.raises(ValueError, match="options must be a dict"):
            env.reset(options=60)


@pytest.mark.parametrize("build", [make, lambda: make_vec(3), lambda: make_vec_env(3)])
def test_a_generator_that_is_set_decides_the_episodes(build):
    def two_episodes(env, generator):
        env.np_random = generator
        return np.array([env.reset()[0], env.reset()[0]])

    env = build()
    first = two_episodes(env, np.random.default_rng(1))
    assert np.array_equal(first, two_episodes(build(), np.random.default_rng(1)))
    assert not np.array_equal(first[0], first[1])
    saved = copy.deepcopy(env.np_random)
    later = two_episodes(env, env.np_random)
    assert not np.array_equal(first, later)
    assert np.array_equal(later, two_episodes(env, saved))
    with pytest.raises(ValueError, match="np_random must be a Generator"):
        env.np_random = 1


def test_a_seed_replaces_a_generator_and_np_random_seed_repeats_an_unseeded_run():
    env, other = make(), make()
    first, second = env.reset()[0], env.reset()[0]
    other.np_random = np.random.default_rng(1)
    assert np.array_equal(other.reset(seed=env.np_random_seed)[0], first)
    assert np.array_equal(other.reset()[0], second)
