import pytest

from helpers import finish, make, make_vec


def test_the_rewards_agree():
    totals = {}
    for reward in ("posterior", "shaped", "opportunity_cost"):
        env = make(scenario="tight", reward=reward)
        env.reset(seed=1)
        rewards, info = finish(env)
        totals[reward] = sum(rewards)
    assert totals["shaped"] == pytest.approx(totals["posterior"])
    means = info["true_means"]
    assert totals["opportunity_cost"] == means[info["selected"]] - means.max()


def test_too_large_a_batch_is_refused():
    with pytest.raises(ValueError, match="a batch may hold"):
        make_vec(10**6, scenario="large")
