import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import torch
from stable_baselines3 import PPO

from helpers import Greedy, make_vec, small
from rs_agents import FunctionPolicy, SB3Policy
from rs_agents.procedures.dcr import DCR
from rs_agents.wrappers import VectorFeatureObservation
from rs_gym import make_scenario
from rs_gym.sb3 import make_vec_env
from rs_train import compare, evaluate

PROBLEM = make_scenario("tight").problem


def upper_bounds(observations, n=10):
    return observations[:, 2 * n : 3 * n] + observations[:, 3 * n : 4 * n] ** 0.5


def highest(observations):
    return upper_bounds(observations).argmax(1)


class Network(torch.nn.Module):
    def __init__(self, finish=lambda scores: scores):
        super().__init__()
        self.finish, self.dropout = finish, torch.nn.Dropout(0.5)
        self.identity = torch.nn.Parameter(torch.eye(10, dtype=torch.float64))

    def forward(self, observations):
        return self.finish(self.dropout(upper_bounds(observations)) @ self.identity)


@pytest.mark.parametrize(
    "function",
    [
        highest,
        upper_bounds,
        lambda x: highest(x).tolist(),
        lambda x: highest(x)[:, None],
        lambda x: (highest(x), None),
        lambda x: upper_bounds(torch.tensor(x, requires_grad=True)),
        Network(),
        Network(lambda scores: scores.argmax(1)),
        Network(lambda scores: (torch.distributions.Categorical(logits=scores), "a value")),
    ],
)
def test_a_function_or_module_plays_as_the_same_rule_written_as_a_policy(function):
    results = compare([Greedy(PROBLEM), function], "tight", 100, budgets=2)
    assert np.array_equal(results[0].scores, results[1].scores)
    assert results[0].curve == results[1].curve


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_module_gets_its_own_type_and_is_left_as_it_was(dtype):
    network = torch.nn.Sequential(torch.nn.Linear(41, 10), torch.nn.Dropout(), torch.nn.Tanh())
    network.to(dtype)[2].eval()
    assert evaluate(network, "tight", 10).agent == "Sequential"
    assert [part.training for part in network] == [True, True, False]
    with pytest.raises(TypeError, match="agents must be a list"):
        compare(network)


def test_an_sb3_models_predict_is_such_a_function():
    model = PPO("MlpPolicy", make_vec_env(1, scenario="tight"), seed=0)
    agents = [SB3Policy(model, PROBLEM), partial(model.predict, deterministic=True)]
    assert compare(agents, "tight", 50).difference("predict") == (0, 0)


def test_features_are_those_of_the_wrapper():
    envs, seen = VectorFeatureObservation(make_vec(3, scenario="tight")), []
    expected = envs.reset(seed=0)[0]
    policy = FunctionPolicy(lambda x: seen.append(x) or [0, 1, 2], PROBLEM, features=True)
    assert policy.act(envs.unwrapped.belief).tolist() == [0, 1, 2]
    np.testing.assert_array_equal(seen[0], expected, strict=True)


def test_calls_take_turns_and_a_policy_pickles():
    inside = []

    def careless(observations):
        inside.append(None)
        time.sleep(0.001)
        assert len(inside) == 1
        return inside.pop() or highest(observations)

    with ThreadPoolExecutor(2) as threads:
        result = evaluate(careless, "tight", 2100, executor=threads)
    sent = pickle.loads(pickle.dumps(FunctionPolicy(highest, PROBLEM)))
    assert np.array_equal(result.scores, evaluate(sent, "tight", 2100).scores)


@pytest.mark.parametrize("function", [lambda x: np.full(len(x), 3), lambda x: -upper_bounds(x, 4)])
def test_padding_is_never_sampled(function):
    groups = make_scenario("tight", n_alternatives=4).problem
    result = evaluate(DCR(PROBLEM, FunctionPolicy(function, groups), group_size=4), "tight", 20)
    assert result.shares.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: int(x.argmax()), r"given a batch of observations, here of shape \(5, 41\)"),
        (lambda x: None, "must return 5 integer actions.*got NoneType"),
        (lambda x: x[:, 0], "must return 5 integer actions.*float64"),
        (lambda x: x[:, :9], r"scores of shape \(5, 10\)"),
        (lambda x: highest(x) + 10, "must be integers from 0 to 9"),
        (lambda x: highest(x) - 10, "must be integers from 0 to 9"),
        (lambda x: upper_bounds(x) * np.nan, "a score that is NaN"),
        (Greedy, "Greedy is a class"),
    ],
)
def test_a_wrong_result_is_named(function, message):
    with pytest.raises((ValueError, TypeError), match=message):
        evaluate(function, "tight", 5)


def test_a_function_may_stop_by_its_action_or_its_scores():
    def after_three(observations):
        return np.where(observations[:, -1] > 27, 0, 5)

    agents = [after_three, lambda observations: np.eye(6)[after_three(observations)]]
    assert [r.mean_samples for r in compare(agents, small(sample_cost=0.01), 20)] == [13, 13]
