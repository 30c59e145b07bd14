import numpy as np
import pytest
from hypothesis import given
from stable_baselines3 import PPO
from stable_baselines3.common import env_util

from helpers import make, make_vec, scenarios
from rs_gym.sb3 import make_vec_env


@given(scenarios)
def test_single_vector_and_sb3_environments_agree(scenario):
    arguments = {"scenario": scenario, "reward": "shaped"}
    single, vector, sb3 = (
        make(**arguments),
        make_vec(3, **arguments),
        make_vec_env(3, 4, **arguments),
    )
    np.testing.assert_equal(single.reset(seed=5)[0], vector.reset(seed=4)[0][1])
    sb3.reset()
    rng = np.random.default_rng(0)
    for left in reversed(range(scenario.problem.steps)):
        actions = rng.integers(scenario.problem.n_alternatives, size=3)
        one, many, theirs = single.step(actions[1]), vector.step(actions), sb3.step(actions)
        assert single.observation_space.contains(one[0])
        assert one[2] == many[2][1] == theirs[2][1] == (left == 0)
        np.testing.assert_allclose(one[0], many[0][1], rtol=1e-12)
        np.testing.assert_equal(many[0][1], theirs[3][1].get("terminal_observation", theirs[0][1]))
        assert [many[1][1], theirs[1][1]] == pytest.approx([one[1]] * 2, abs=1e-6)


def test_staggered_copies_end_in_turn_and_then_play_whole_episodes():
    env, ends = make_vec_env(4, 0, scenario="tight", reward="shaped", stagger=True), []
    assert env.reset()[:, -1].tolist() == [40, 30, 20, 10]
    for _ in range(50):
        ends += [info["episode"]["l"] for info in env.step(np.zeros(4, int))[3] if info]
    assert ends == [10, 20, 30, 40, 40]


def test_learners_with_neighbouring_seeds_share_no_episode():
    def first_episodes(seed):
        env = PPO("MlpPolicy", make_vec_env(512), n_steps=2, seed=seed).env
        return {*env.reset()[:, 0], *env.reset()[:, 0]}

    runs = [first_episodes(seed) for seed in (101, 102, 103)]
    assert len(set.union(*runs)) == 3 * 2 * 512
    assert first_episodes(101) == runs[0]


@pytest.mark.parametrize("seed", [5, None])
def test_seed_returns_the_seeds_that_the_copies_play(seed):
    env = make_vec_env(3)
    singles = [make().reset(seed=each)[0] for each in env.seed(seed)]
    np.testing.assert_equal(env.reset(), singles)


def test_a_step_limit_matches_sb3s_own_environment():
    # Of the family's episodes, some end before this limit, some at it, and the rest are cut short.
    arguments = {"scenario": "family", "n_alternatives": 2, "samples_each": (3, 5)}
    arguments |= {"max_episode_steps": 5, "reward": "shaped", "dtype": "float32"}
    ours = make_vec_env(3, 0, **arguments)
    theirs = env_util.make_vec_env("RankSelection-v0", 3, 0, env_kwargs=arguments)
    ours.reset(), theirs.reset()
    ends = set()
    for step in range(60):
        got, expected = (env.step(np.array([0, 1, step % 2])) for env in (ours, theirs))
        for part in range(3):
            np.testing.assert_allclose(got[part], expected[part], atol=1e-6)
        for row in np.flatnonzero(got[2]):
            info, wanted = got[3][row], expected[3][row]
            end = info["TimeLimit.truncated"], info["episode"]["l"]
            assert end == (wanted["TimeLimit.truncated"], wanted["episode"]["l"])
            assert info.keys() == wanted.keys()
            np.testing.assert_allclose(
                info["terminal_observation"], wanted["terminal_observation"], 1e-6, strict=True
            )
            ends.add(end)
    assert ends >= {(False, 4), (False, 5), (True, 5)}
