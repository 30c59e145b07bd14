import numpy as np
import pytest

from rs_agents import select_best
from rs_gym import make_scenario
from rs_train import compare


def test_auto_screens_many_designs_through_a_batched_simulator():
    rng, sizes = np.random.default_rng(0), []
    means = np.append(rng.standard_normal(19_999), 5.5)

    def simulate(designs, seeds):
        sizes.append(len(seeds))
        return rng.normal(means[designs])

    assert select_best(simulate, range(20_000), 60_000, batched=True, seed=0).index == 19_999
    assert sum(sizes) == 60_000
    assert len(sizes) < 300


def hard_tables():
    rng = np.random.default_rng(0)
    noisy = rng.normal(np.linspace(0, 0.8, 9), 1, (4000, 9))
    return {
        "constant best": np.column_stack([noisy, np.full(4000, 1.0)]),
        "constant worst": np.column_stack([noisy, np.full(4000, -0.2)]),
        "bernoulli": rng.random((4000, 10)) < np.linspace(0.05, 0.5, 10),
        "rare and large": np.column_stack([noisy, 80.0 * (rng.random(4000) < 0.02)]),
    }


@pytest.mark.parametrize("case", hard_tables())
def test_auto_is_no_worse_than_equal_allocation_on_hard_outputs(case):
    scenario = make_scenario(replications=hard_tables()[case], budget=300)
    gain = compare(["ea", "auto"], scenario, 1500).difference("auto")
    assert gain.mean > -2 * gain.stderr


def test_auto_uses_common_random_numbers():
    rng = np.random.default_rng(0)
    table = rng.normal(0, 5, (2000, 1)) + rng.normal(np.linspace(0, 1, 10), 0.5, (2000, 10))
    results = compare(["ocba", "ea", "auto"], make_scenario(replications=table, budget=120), 1000)
    assert results["auto"].opportunity_cost < results["ea"].opportunity_cost / 1.5
    assert results["auto"].opportunity_cost < results["ocba"].opportunity_cost / 4
