import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from rs_agents import wrappers
from rs_agents.sb3.wrappers import VecFeatureObservation, VecScoreAction
from rs_gym.sb3 import make_vec_env

SMALL = {"scenario": "tight", "n_alternatives": 4, "budget": 12}


def test_wrappers_agree_across_the_three_environments():
    single = wrappers.ScoreAction(
        wrappers.FeatureObservation(gym.make("RankSelection-v0", **SMALL))
    )
    vector = gym.make_vec("RankSelection-v0", 2, autoreset_mode="SameStep", **SMALL)
    vector = wrappers.VectorScoreAction(wrappers.VectorFeatureObservation(vector))
    sb3 = VecScoreAction(VecFeatureObservation(make_vec_env(2, 0, **SMALL)))
    single.reset(seed=0), vector.reset(seed=0), sb3.reset()
    for scores in np.random.default_rng(0).uniform(-1, 1, (8, 2, 4)):
        one, many, theirs = single.step(scores[0]), vector.step(scores), sb3.step(scores)
        assert single.observation_space.contains(one[0])
        np.testing.assert_equal(many[0], theirs[0])
    np.testing.assert_allclose(one[0], many[4]["final_obs"][0], atol=1e-6)
    np.testing.assert_allclose(one[0], theirs[3][0]["terminal_observation"], atol=1e-6)


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped version")
def test_features_are_free_of_shift_and_scale():
    def features(**arguments):
        env = wrappers.FeatureObservation(gym.make("RankSelection-v0", **arguments))
        check_env(env, skip_render_check=True)
        return env.reset(seed=0)[0]

    assert features() == pytest.approx(features(prior_mean=50, prior_var=9, noise_var=9), abs=1e-5)
