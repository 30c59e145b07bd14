import numpy as np
import pytest

from helpers import finish, make, make_vec, normal
from rs_gym import make_scenario
from rs_gym.sb3 import make_vec_env


def test_minimize_keeps_the_users_sign_and_labels_are_shuffled():
    env, winners = make(true_means=[30, 10, 20], minimize=True, budget=20), set()
    for seed in range(20):
        assert env.reset(seed=seed)[0][:3].max() < 0
        info = finish(env)[1]
        assert (info["designs"][info["selected"]], info["true_means"].min()) == (1, 10)
        winners.add(info["selected"])
    assert winners == {0, 1, 2}


def test_fixed_means_far_from_zero_keep_their_ranking():
    env = make(true_means=[100, 110, 120])
    designs = set()
    for seed in range(10):
        env.reset(seed=seed)
        for _ in range(env.unwrapped.problem.steps):
            info = env.step(0)[4]  # under N(0, 1), whatever is sampled most would win
        designs.add(info["designs"][info["selected"]])
    assert designs == {2}


@pytest.mark.parametrize("build", [make_scenario, make, make_vec, make_vec_env])
@pytest.mark.parametrize(
    ("named", "prior_var"),
    [
        ({}, np.inf),
        ({"minimize": True, "noise_var": 4, "budget": 30}, np.inf),
        ({"scenario": "high"}, 1),
        ({"prior_var": 9}, 9),
        ({"prior_mean": 101}, 1),
    ],
)
def test_fixed_means_have_a_flat_prior_unless_one_is_named(build, named, prior_var):
    built = build(true_means=[100, 101, 102], **named)
    assert getattr(built, "unwrapped", built).problem.prior_var == prior_var


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scenario": "huge"}, "scenario must be one of high"),
        ({"noise_var": -1}, "noise_var must be positive"),
        ({"prior_var": [1, 2]}, "prior_var must be one number or 10"),
        ({"budget": 10}, "budget must be at least 50"),
        ({"budget": 10**12}, "budget must be a whole number"),
        ({"n_alternatives": 10**9}, "n_alternatives must be a whole number"),
        ({"noise_var": None, "n0": 1}, "n0 must be at least 2"),
        ({"prior_var": np.inf, "n0": 0}, "n0 must be at least 1"),
        ({"true_means": [1, 2], "n0": 0}, "with true_means the prior is flat"),
        ({"common_seeds": False}, "only with simulator"),
        ({"common_seeds": "no"}, "common_seeds must be True or False"),
        ({"reward": "best"}, "reward must be one of"),
        ({"budjet": 5}, "must be one of .*budget"),
        ({"simulator": normal, "n_alternatives": 3}, "needs the simulator's true_means"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        make(**arguments)


@pytest.mark.parametrize("scenario", [None, "family", make_scenario()])
def test_an_unknown_keyword_is_pythons_type_error_too(scenario):
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        make(scenario=scenario, frameskip=1)
