import numpy as np
import pytest
from hypothesis import given
from stable_baselines3 import PPO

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
