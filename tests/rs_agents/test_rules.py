from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from helpers import PROCEDURES, RULES, python, random_beliefs, scenarios
from rs_agents import make_agent
from rs_gym import Belief, make_scenario
from rs_train import compare

PROBLEM = make_scenario().problem
POLICIES = [*RULES, "alpharank", "rollout[runs=8]:kg"]


# Slow, literal formulas: m, v posterior means and variances, s noise variances, n counts, b leader.
def f(z):
    return z * stats.norm.cdf(z) + stats.norm.pdf(z)


def below_share(weights, n):
    return (n.sum() + 1) * weights / weights.sum() - n


def with_leader(weights, s, b):
    return np.insert(weights, b, np.sqrt(s[b] * np.sum(weights**2 / np.delete(s, b))))


def ea(m, v, s, n, b):
    return -n


def ocba(m, v, s, n, b):
    return below_share(with_leader(np.delete(s, b) / np.delete(m[b] - m, b) ** 2, s, b), n)


def kg(m, v, s, n, b):
    t = v / np.sqrt(v + s)
    return t * f(-np.abs([m[i] - np.delete(m, i).max() for i in range(len(m))]) / t)


def ei(m, v, s, n, b):
    return np.sqrt(v) * f((m - m[b]) / np.sqrt(v))


def aoap(m, v, s, n, b):
    def value(i):
        after = np.where(np.arange(len(m)) == i, 1 / (1 / v + 1 / s), v)
        return np.delete((m[b] - m) ** 2 / (after[b] + after), b).min()

    return np.array([value(i) for i in range(len(m))])


def sop(m, v, s, n, b):
    gaps, noise = np.delete(m[b] - m, b) ** 2, np.delete(s, b)

    def shares(rate):  # the leader's is 1
        return noise / (gaps / rate - s[b])

    top = gaps.min() / s[b]
    rate = optimize.brentq(
        lambda r: np.sum(shares(r) ** 2 / noise) - 1 / s[b],
        top * 1e-9,
        top * (1 - 1e-9),
        xtol=1e-30,
    )
    return below_share(np.insert(shares(rate), b, 1), n)


def daa(m, v, s, n, b):
    weights = np.delete(s, b) / np.delete(m[b] - m, b) ** 2
    total = with_leader(weights, s, b).sum() + n.sum() + 1

    def shares(level):
        return with_leader(weights * (level + 2 * np.log(weights.max() / weights)), s, b)

    if shares(0).sum() >= total:
        return below_share(shares(0), n)
    return below_share(shares(optimize.brentq(lambda x: shares(x).sum() - total, 0, 1e6)), n)


@pytest.mark.parametrize("name", RULES)
def test_a_rule_is_its_formula(name):
    belief = random_beliefs()
    arrays = (belief.posterior_mean, belief.posterior_var, belief.noise_var, belief.counts)
    for action, *state in zip(make_agent(name, PROBLEM).act(belief), *arrays, strict=True):
        values = globals()[name](*state, state[0].argmax())
        assert values[action] == pytest.approx(values.max(), rel=1e-6, abs=0)


def test_ttts_samples_as_redrawing_would():
    mean, sd, draws = np.array([1.0, 0.2, 0.0, -1.0]), np.array([0.3, 0.3, 0.6, 1.0]), 60_000
    best = np.random.default_rng(1).normal(mean, sd, (10**6, 4)).argmax(axis=1)
    p = np.bincount(best) / len(best)
    expected = p / 2 * (1 + np.sum(p / (1 - p)) - p / (1 - p))
    belief = Belief.from_statistics(
        counts=np.ones((draws, 4)), remaining=9, sample_mean=mean, prior_var=np.inf, noise_var=sd**2
    )
    shares = np.bincount(make_agent("ttts", PROBLEM).act(belief)) / draws
    assert shares == pytest.approx(expected, abs=4 * 0.5 / draws**0.5)


@pytest.mark.parametrize(
    ("scenario", "reference"),
    [
        ("high", [0.8178, 0.8868, 0.8859, 0.8923]),
        ("medium", [0.5345, 0.6523, 0.6203, 0.6580]),
        ("low", [0.1559, 0.1646, 0.1680, 0.1776]),
        ("unequal", [0.5242, 0.6126, 0.6123, 0.6381]),
        ("tight", [0.4918, 0.6020, 0.5833, 0.6078]),
        ("wide", [0.3864, 0.6590, 0.5511, 0.6764]),
    ],
)
def test_rules_match_an_independent_implementation(scenario, reference):
    episodes, their_error = (4000, 0.0013) if scenario == "wide" else (30_000, 0.0004)
    results = compare(["ea", "ocba", "aoap", "kg"], scenario, episodes, seed=1)
    for result, pcs in zip(results, reference, strict=True):
        assert result.pcs == pytest.approx(pcs, abs=3.5 * np.hypot(result.stderr, their_error))
        assert result.pcs < results.bounds.get("ceiling", 1)


@pytest.mark.parametrize("name", POLICIES)
@pytest.mark.parametrize("change", [{"shift": 1e6}, {"scale": 1e-9}, {"scale": 1e9}])
@pytest.mark.parametrize("noise", [{}, {"noise_var": None}])
def test_shifts_and_scales_change_nothing(name, change, noise):
    agent = make_agent(name, PROBLEM)
    assert np.array_equal(*(agent.act(random_beliefs(**c, **noise)) for c in ({}, change)))


@pytest.mark.parametrize("name", ["ocba", "kg", "aoap", "sop", "ei", "daa", "alpharank"])
def test_relabelling_relabels_the_action_and_padding_is_ignored(name):
    agent, order = make_agent(name, PROBLEM), np.array([3, 0, 5, 1, 2, 4])
    assert np.array_equal(
        order[agent.act(random_beliefs(order=order))], agent.act(random_beliefs())
    )
    padded = random_beliefs(mask=np.arange(6) < 4)
    assert np.array_equal(agent.act(padded), agent.act(random_beliefs(order=slice(4))))


def test_kg_ranks_alternatives_fifty_standard_errors_apart():
    belief = Belief.from_statistics(
        counts=[[100, 100, 25, 100]],
        remaining=9,
        sample_mean=[-20, 0, -5, -10],
        prior_var=np.inf,
        noise_var=1,
    )
    assert make_agent("kg", PROBLEM).act(belief)[0] == 2


@pytest.mark.parametrize("name", POLICIES)
@pytest.mark.parametrize("noise_var", [1.0, None])
def test_predict_agrees_with_act(name, noise_var):
    envs = gym.make_vec("RankSelection-v0", 5, scenario="medium", budget=35, noise_var=noise_var)
    agent, observations = make_agent(name, envs.problem), envs.reset(seed=0)[0]
    for _ in range(15):
        actions, state = agent.predict(observations)
        assert state is None
        assert np.array_equal(actions, agent.act(envs.belief))
        assert agent.predict(observations[3])[0] == actions[3]
        observations = envs.step(actions)[0]


def test_predict_serves_two_threads_and_follows_a_change_of_problem():
    agent = make_agent("kg", PROBLEM)
    for scenario in ("high", "unequal"):
        envs = gym.make_vec("RankSelection-v0", 2000, scenario=scenario)
        observations, agent.problem = envs.reset(seed=0)[0], envs.problem
        with ThreadPoolExecutor(2) as threads:
            actions = [action for action, _ in threads.map(agent.predict, observations)]
        assert np.array_equal(actions, agent.act(envs.belief))


@given(scenarios)
def test_every_agent_spends_exactly_the_budget(scenario):
    for result in compare([*POLICIES, "ttts", *PROCEDURES, "auto", "helpers:Greedy"], scenario, 3):
        assert result.shares.sum() == pytest.approx(1, abs=1e-12), result.agent
        assert ((result.scores >= 0) & (result.scores <= 1)).all(), result.agent


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("best", "agent must be one of ea, ocba"),
        ("rollout", "must have the form rollout:BASE"),
        ("rollout:halving", "needs a Policy"),
        ("rollout[runs=3]:kg", "runs must be even"),
        ("alpharank[weights=3]", "weights must be the name of a file"),
        ("kg[depth=1]", "Its options: none"),
        ("helpers:normal", "no Policy subclass"),
    ],
)
def test_a_bad_spec_is_named(spec, message):
    with pytest.raises(ValueError, match=message):
        make_agent(spec, PROBLEM)


@given(st.lists(st.sampled_from([*"[]:=,. 1", "kg", "dcr", "rollout", "runs", "seed", "sb3"])))
def test_any_spec_gives_an_agent_or_a_clear_error(parts):
    try:
        assert make_agent("".join(parts), PROBLEM).name
    except ValueError as error:
        assert "must" in str(error) or "agent" in str(error)


def test_predict_explains_misuse():
    with pytest.raises(TypeError, match="use evaluate, compare or select_best"):
        make_agent("halving", PROBLEM).predict(np.zeros(41))
    with pytest.raises(ValueError, match="has length 41"):
        make_agent("kg", PROBLEM).predict(np.zeros(13))
    observation = gym.make("RankSelection-v0").reset(seed=0)[0]
    with pytest.raises(ValueError, match="not normalised"):
        make_agent("kg", PROBLEM).predict(observation / 0.7)
    with pytest.raises(ValueError, match="must be finite"):
        make_agent("kg", PROBLEM).predict(np.append(np.nan, observation[1:]))


def test_rules_and_the_shipped_network_run_without_torch():
    script = (
        "import sys, rs_agents, rs_train.cli; from rs_train import compare;"
        "compare(['kg', 'alpharank'], 'tight', 2); print('torch' in sys.modules)"
    )
    assert python("-c", script) == "False\n"
