import numpy as np

from rs_gym.sb3 import make_vec_env


def test_the_family_draws_a_new_problem_for_each_episode():
    env, lengths = make_vec_env(4, 0, scenario="family", n_alternatives=3), []
    env.reset()
    for _ in range(200):
        lengths += [info["episode"]["l"] for info in env.step(np.zeros(4, int))[3] if info]
    assert len(set(lengths)) > 8
