import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import SubprocVecEnv

from helpers import THREE_STEPS, make, make_vec
from rs_train import evaluate


@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_mode_matches_gymnasiums_own(mode):
    arguments = {**THREE_STEPS, "reward": "posterior"}
    ours = make_vec(3, autoreset_mode=mode, **arguments)
    theirs = make_vec(3, "sync", vector_kwargs={"autoreset_mode": mode}, **arguments)
    ours.reset(seed=0), theirs.reset(seed=0)
    for step in range(14):
        got, expected = (env.step(np.array([0, 1, step % 2])) for env in (ours, theirs))
        np.testing.assert_equal(got[:4], expected[:4])
        assert got[4].keys() == expected[4].keys()
        assert np.array_equal(got[1] > 0, got[2])
        again = got[2] if mode is AutoresetMode.DISABLED else np.zeros(3, bool)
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
