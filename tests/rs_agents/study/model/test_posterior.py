"""What holds of the model by construction, and outputs that defeat a simpler one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rs_agents import Selector, select_best
from rs_gym import Table

seeds = st.integers(0, 2**32)


def shared(seed):
    return np.random.default_rng(seed).standard_normal()


def own(design, seed):
    return np.random.default_rng([seed, design + 1]).standard_normal()


def ragged_table(seed, least=3):
    """Skewed outputs that share their rows' luck, with more rows for the better designs."""
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 9)
    table = np.exp(0.4 * rng.normal(rng.normal(0, rng.uniform(0, 2), (40, 1)), 0.5, (40, n)))
    counts = np.sort(rng.integers(least, 41, n))[::-1]
    return np.where(np.arange(40)[:, None] < counts, table - 0.1 * np.arange(n), np.nan)


def judged(table, **options):
    n = len(table) if isinstance(table, dict) else table.shape[1]
    return Selector(range(n), 10_000, replications=table, seed=0, **options).result()


def assert_alike(one, other, order=slice(None), scale=1, tolerance=1e-3):
    assert other.confidence == pytest.approx(one.confidence, abs=tolerance)
    assert other.gaps / scale == pytest.approx(one.gaps[order], rel=tolerance, abs=1e-6)
    assert other.gap_stderrs / scale == pytest.approx(one.gap_stderrs[order], rel=tolerance)


@given(seeds, st.floats(-1e4, 1e4), st.integers(-30, 30), st.sampled_from([0, 0.05]))
def test_a_shift_and_a_scale_change_nothing(seed, shift, power, delta):
    table, scale = ragged_table(seed, least=1), 3.0**power
    table[:2, 0] = 1, 2
    moved = judged(scale * (table + shift), delta=scale * delta)
    assert_alike(judged(table, delta=delta), moved, scale=scale)


@given(seeds, st.integers(-20, 20))
def test_nor_do_they_change_which_runs_are_made(seed, power):
    def counts(shift, scale):
        return select_best(
            lambda design, s: scale * (shift + design / 5 + shared(s) + own(design, s)),
            range(6),
            60,
            seed=seed,
            delta=scale / 10,
        ).counts.tolist()

    assert counts(100, 3.0**power) == counts(0, 1)


@given(seeds)
def test_the_order_of_the_designs_changes_nothing(seed):
    table = ragged_table(seed)
    order = np.random.default_rng(seed).permutation(table.shape[1])
    assert_alike(judged(table), judged(table[:, order]), order)


@given(seeds, st.integers(5, 40), st.sampled_from([0, 0.01, 0.3]), st.integers(3, 9))
def test_a_hopeless_design_hardly_changes_what_is_said_of_the_others(seed, runs, noise, power):
    table = ragged_table(seed)
    wild = 10.0**power * (noise * np.random.default_rng([seed, 1]).standard_normal(40) - 1)
    wild[runs:] = np.nan
    without, beside = judged(table), judged(np.c_[table, wild])
    assert beside.index == without.index
    assert beside.confidence == pytest.approx(without.confidence, abs=0.05)
    assert beside.gaps[:-1] == pytest.approx(without.gaps, rel=0.02, abs=1e-6)
    assert beside.gap_stderrs[:-1] == pytest.approx(without.gap_stderrs, rel=0.1)


@given(seeds)
def test_the_order_of_runs_that_shared_nothing_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    lists = {i: np.sort(rng.normal(i / 3, 1, 5 + i)) for i in range(4)}
    assert_alike(judged(lists), judged({i: rng.permutation(x) for i, x in lists.items()}))


@given(seeds)
def test_seeds_of_their_own_are_not_paired(seed):
    selector = Selector(range(3), 30, agent="ea", common_seeds=False, seed=seed)
    luck = np.random.default_rng(seed).standard_normal(10)
    for request in selector.ask(30):
        selector.tell(request, request.design / 100 + luck[min(request.replication, 9)])
    choice = selector.result()
    assert np.delete(choice.gap_stderrs, choice.index).min() > luck.std() / 10**0.5
    assert (len(choice.in_contention), len(choice.tied)) == (3, 0)


@given(st.integers(2, 6), st.integers(2, 200), st.floats(-1e6, 1e6))
def test_runs_that_are_all_equal_prove_nothing(n, rows, value):
    choice = judged(np.full((rows, n), value))
    assert choice.confidence == pytest.approx(1 / n)
    assert len(choice.in_contention) == n


def test_designs_that_agree_on_zeros_and_ones_are_in_contention_and_not_tied():
    agreed = np.arange(12) % 3 > 0
    choice = judged(np.c_[agreed, agreed, np.arange(12) % 4 == 1].astype(float))
    other = 1 - choice.index
    assert other in choice.in_contention
    assert choice.gap_stderrs[other] > 0.02
    assert not len(choice.tied)


def test_a_design_that_had_only_the_easy_rows_is_compared_on_those():
    rng = np.random.default_rng(0)
    table = np.linspace(10, 0, 30)[:, None] + rng.normal([1, 0.5, 0], 0.2, (30, 3))
    table[8:, 2] = np.nan
    choice = judged(table)
    assert choice.index == 0
    assert choice.gaps[2] == pytest.approx(1, abs=0.3)


def test_the_confidence_allows_for_a_design_with_no_runs():
    table = np.random.default_rng(0).normal([5, 0, 0], 1, (20, 3))
    choice = Selector(range(4), 100, replications=dict(enumerate(table.T))).result()
    assert 0.5 < choice.confidence <= 0.75
    assert 3 in choice.in_contention


@pytest.mark.parametrize("as_table", [False, True])
def test_earlier_runs_share_nothing_with_new_seeds(as_table):
    def simulate(design, seed):
        return (0, 1, 2, -1)[design] + 10 * shared(seed) + 0.3 * own(design, seed)

    for trial in range(20):
        table = np.array([[simulate(i, 20 * trial + k) for i in range(4)] for k in range(20)])
        earlier = Table(table[:, :3], ("0", "1", "2")) if as_table else dict(enumerate(table.T[:3]))
        choice = select_best(
            simulate, range(4), 120, minimize=True, replications=earlier, seed=trial
        )
        assert choice.index == 3


def test_a_simulator_that_ignores_its_seed_is_pointed_out():
    choice = select_best(lambda design, seed: design, range(4), 40, seed=0)
    assert choice.index == 3
    assert "ignore its seed" in choice.table()
    assert "identical" not in select_best(own, range(4), 40, seed=0).table()
