import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import SubprocVecEnv

from helpers import THREE_STEPS, make, make_vec, python
from rs_gym.sb3 import make_vec_env
from rs_train import evaluate


@pytest.mark.parametrize("limit", [None, -1, 1, 2, 3, 4])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_mode_matches_gymnasiums_own(mode, limit):
    arguments = {**THREE_STEPS, "reward": "posterior", "max_episode_steps": limit}
    ours = make_vec(3, autoreset_mode=mode, **arguments)
    theirs = make_vec(3, "sync", vector_kwargs={"autoreset_mode": mode}, **arguments)
    ours.reset(seed=0), theirs.reset(seed=0)
    for step in range(14):
        got, expected = (env.step(np.array([0, 1, step % 2])) for env in (ours, theirs))
        np.testing.assert_equal(got[:4], expected[:4])
        assert got[4].keys() == expected[4].keys()
        assert np.array_equal(got[1] > 0, got[2])
        if "final_obs" in got[4]:
            np.testing.assert_equal(*(list(each[4]["final_obs"]) for each in (got, expected)))
        again = got[2] | got[3] if mode is AutoresetMode.DISABLED else np.zeros(3, bool)
        again = again | [step == 1, False, False]  # puts the copies out of step
        if again.any():
            np.testing.assert_equal(
                *(e.reset(options={"reset_mask": again})[0] for e in (ours, theirs))
            )


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_worker_processes_after_a_rollout(method):
    evaluate("rollout:kg", "tight", 2)
    expected = make().reset(seed=0)[0]
    theirs = gym.vector.AsyncVectorEnv([make], context=method)
    assert np.array_equal(theirs.reset(seed=0)[0][0], expected)
    theirs.close()
    sb3 = SubprocVecEnv([make], method)
    sb3.seed(0)
    assert np.array_equal(sb3.reset()[0], expected)
    sb3.close()


def test_the_prefix_makes_the_id_known_in_a_spawned_process():
    script = """
import gymnasium as gym
from stable_baselines3.common.vec_env import SubprocVecEnv
env = SubprocVecEnv([lambda: gym.make("rs_gym:RankSelection-v0")], "spawn")
print(env.reset().shape)
env.close()
"""
    assert python("-c", script) == "(1, 41)\n"


def test_staggering_is_that_of_the_sb3_environment_and_spares_a_masked_reset():
    envs = make_vec(4, scenario="tight", stagger=True, autoreset_mode="Disabled")
    observations = envs.reset(seed=0)[0]
    assert observations[:, -1].tolist() == [40, 30, 20, 10]
    assert np.array_equal(observations, make_vec_env(4, 0, scenario="tight", stagger=True).reset())
    ended = [envs.step(np.zeros(4, int))[2] for _ in range(10)][-1]
    assert envs.reset(options={"reset_mask": ended})[0][:, -1].tolist() == [30, 20, 10, 40]


@pytest.mark.parametrize("limit", [0, 2.5, "9"])
def test_a_bad_step_limit_is_named(limit):
    with pytest.raises(ValueError, match="max_episode_steps must be a whole number"):
        make_vec(2, max_episode_steps=limit)
