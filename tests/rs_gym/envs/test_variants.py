"""Bernoulli outcomes, the top m and the stop action, in every form of the environment."""

import copy
import warnings

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from helpers import VARIANTS, make, make_vec
from rs_gym.envs.copies import REWARDS
from rs_gym.sb3 import make_vec_env

SIZE = {"n_alternatives": 5, "n0": 2, "budget": 22}
COPIES = 3


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("world", [SIZE, {"scenario": "family"}])
def test_gymnasiums_checker_is_content(variant, world):
    variant = {k: v for k, v in variant.items() if k != "minimize" or world is SIZE}
    env = make(**world, **variant, render_mode="ansi").unwrapped
    with warnings.catch_warnings(action="error"):
        check_env(env)
    env.reset(seed=0)
    assert env.render().count("*") == variant.get("top", 1)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("reward", REWARDS)
def test_all_forms_play_the_same_episodes(variant, reward):
    arguments = {**SIZE, **variant, "reward": reward}
    singles = [make(**arguments) for _ in range(COPIES)]
    same, sb3 = (
        make_vec(COPIES, autoreset_mode="SameStep", **arguments),
        make_vec_env(COPIES, 4, **arguments),
    )
    same.reset(seed=4), sb3.reset(), [env.reset(seed=4 + i) for i, env in enumerate(singles)]
    lengths = np.zeros(COPIES)
    for actions in np.random.default_rng(0).integers(sb3.action_space.n, size=(500, COPIES)):
        observations, rewards, ended, *_ = same.step(actions)
        theirs, lengths = sb3.step(actions), lengths + 1
        assert (theirs[0] == observations).all()
        assert theirs[1] == pytest.approx(rewards, abs=1e-6)
        for i, env in enumerate(singles):
            observation, paid, terminated, _, info = env.step(actions[i])
            assert (paid, terminated) == (pytest.approx(rewards[i], abs=1e-9), ended[i])
            if terminated:
                assert np.array_equal(info["selected"], theirs[3][i]["selected"])
                assert theirs[3][i]["episode"]["l"] == lengths[i]
                observation, lengths[i] = env.reset()[0], 0
            assert observation == pytest.approx(observations[i])


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_rewards_have_one_mean(variant):
    returns = {}
    for reward in ("correct", "posterior", "shaped"):
        envs = make_vec(6000, reward=reward, **SIZE, **variant)
        envs.reset(seed=0)
        returns[reward] = sum(envs.step(np.full(6000, step % 3))[1] for step in range(12))
    assert returns["shaped"] == pytest.approx(returns["posterior"])
    errors = returns["correct"] - returns["posterior"]
    assert abs(errors.mean()) < 3.5 * errors.std() / 6000**0.5


@pytest.mark.parametrize("samples", [0, 4, 12])
def test_the_return_loses_the_cost_of_every_sample(samples):
    env = make(**SIZE, sample_cost=0.01)
    env.reset(seed=1)
    steps = [env.step(action) for action in [0] * samples + [5] * (samples < 12)]
    assert [step[2] for step in steps] == [False] * (len(steps) - 1) + [True]
    assert all(step[1] == -0.01 for step in steps[:-1])
    observation, *_, info = steps[-1]
    assert (info["samples"], observation[-1]) == (10 + samples, 12 - samples)
    assert sum(step[1] for step in steps) == pytest.approx(
        info["is_success"] - (10 + samples) / 100
    )
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_a_copy_that_stopped_is_reset_by_its_next_step_and_pays_nothing():
    envs = make_vec(2, **SIZE, sample_cost=0.01, max_episode_steps=3)
    envs.reset(seed=0)
    assert envs.step(np.array([5, 0]))[2].tolist() == [True, False]
    observations, rewards, ended, *_ = envs.step(np.array([5, 0]))
    assert (observations[:, -1].tolist(), rewards.tolist()) == ([12, 10], [0, -0.01])
    assert not ended.any()
    assert envs.step(np.array([0, 0]))[3].tolist() == [False, True]


def test_episodes_begun_ahead_are_those_of_the_seed():
    plain, stopping = make(**SIZE), make(**SIZE, sample_cost=0.01)
    for seed in [1, *[None] * 70, 2, None, None]:
        assert (plain.reset(seed=seed)[0] == stopping.reset(seed=seed)[0]).all()
        stopping.step(0)
    assert (copy.deepcopy(stopping).reset()[0] == plain.reset()[0]).all()


def test_a_simulator_is_not_run_ahead():
    calls = []
    env = make(
        simulator=lambda *run: calls.append(run) or 1.0, **SIZE, sample_cost=0.1, reward="posterior"
    )
    for _ in range(3):
        env.reset()
    assert len(calls) == 30


@pytest.mark.parametrize(
    "arguments", [{"top": 0}, {"top": 10}, {"sample_cost": -1}, {"outcomes": "poisson"}]
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(ValueError, match=f"{next(iter(arguments))} must be"):
        make(**arguments)
