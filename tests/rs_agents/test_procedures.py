import numpy as np
import pytest

from rs_agents import select_best
from rs_gym import make_scenario
from rs_train import compare, evaluate


def slippage(n, samples_each, **arguments):
    return make_scenario(true_means=np.eye(n)[0] * 0.1, budget=samples_each * n, **arguments)


@pytest.mark.parametrize(
    ("n", "phi", "published"), [(10, 3, 0.774), (10, 2, 0.879), (100, 3, 0.761), (100, 2, 0.871)]
)
def test_fbkt_reproduces_its_published_table(n, phi, published):
    scenario = slippage(n, 1500, n0=0, prior_var=1e6)
    result = evaluate(f"fbkt[phi={phi},published=true]", scenario, 600)
    their_error = (published * (1 - published) / 1000) ** 0.5
    assert result.pcs == pytest.approx(published, abs=3 * np.hypot(result.stderr, their_error))


def test_halving_keeps_the_better_half():
    result = evaluate("halving", make_scenario(n_alternatives=11, n0=0, budget=400), 50)
    assert [round_.survivors for round_ in result.rounds] == [6, 3, 2, 1]
    assert sum(round_.budget for round_ in result.rounds) == 400


@pytest.mark.parametrize("agent", ["halving", "fbkt"])
def test_a_small_budget_still_samples_every_alternative(agent):
    result = evaluate(agent, make_scenario("large", n_alternatives=1000, budget=3000), 1)
    assert result.shares.min() > 0


@pytest.mark.parametrize(
    ("options", "survivors"),
    [
        ("seeded=false", [11, 2, 1]),
        ("final=12", [11, 1]),
        ("group_size=2,schedule=fbkt", [51, 26, 13, 7, 4, 2, 1]),
        ("group_size=500", [1]),
    ],
)
def test_dcr_rounds_with_uneven_groups(options, survivors):
    scenario = make_scenario("large", n_alternatives=101, budget=907)
    result = evaluate(f"dcr[{options}]:kg", scenario, 200, score="truth")
    assert [round_.survivors for round_ in result.rounds] == survivors
    assert sum(round_.budget for round_ in result.rounds) == 907
    assert result.pcs == pytest.approx(np.prod([1 - round_.lost for round_ in result.rounds]))
    assert 0.5 < result.bonferroni_bound <= result.pcs + 1e-12


def test_dcr_pads_for_a_network_of_fixed_size():
    scenario = make_scenario("tight", n_alternatives=47, budget=235)
    assert compare(["ea", "dcr:alpharank:paper"], scenario, 300).difference(1).mean > 0.08


def test_screen_needs_fewer_samples_than_dcr_and_halving():
    scenario = make_scenario("large", n_alternatives=2000, budget=3000)
    results = compare(["screen", "dcr:alpharank", "halving"], scenario, 100)
    for rival in (1, 2):
        gain = results.difference(0, rival)
        assert gain.mean > 3 * gain.stderr


def test_screen_is_no_worse_than_halving_where_a_normal_prior_is_wrong():
    scenario = slippage(128, 500, n0=2, prior_var=np.inf, noise_var=None)
    gain = compare(["halving", "screen"], scenario, 100).difference(1)
    assert gain.mean > -2 * gain.stderr


def test_auto_screens_many_designs_through_a_batched_simulator():
    rng, sizes = np.random.default_rng(0), []
    means = np.append(rng.standard_normal(19_999), 5.5)

    def simulate(designs, seeds):
        sizes.append(len(seeds))
        return rng.normal(means[designs])

    assert select_best(simulate, range(20_000), 60_000, batched=True, seed=0).index == 19_999
    assert sum(sizes) == 60_000
    assert len(sizes) < 300
