import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from helpers import Recorder
from rs_agents import select_best
from rs_agents.study.seeds import Seeds


def first(count, seed=0):
    return Seeds(seed, 1, True).of(np.zeros(count, np.int64), np.arange(count))


@given(seed=st.integers(0, 2**64 - 1), n=st.integers(1, 1000))
def test_seeds_are_distinct_and_in_range(seed, n):
    replications, indices = np.divmod(np.arange(20_000), n)
    seeds = Seeds(seed, n, False).of(indices, replications)
    assert len(np.unique(seeds)) == len(seeds)
    assert 1 <= seeds.min() <= seeds.max() <= 2**31 - 2


def test_a_designs_seeds_differ_even_where_the_numbers_wrap():
    seeds = Seeds(0, 2**23, False).of(np.zeros(10_000, np.int64), np.arange(10_000))
    assert len(np.unique(seeds)) == 10_000


@pytest.mark.parametrize("lag", [1, 2, 256])
def test_a_linear_generators_first_draws_are_independent(lag):
    draws = first(100_000) * 16807 % (2**31 - 1) / (2**31 - 1)
    cells = np.histogram2d(draws[: -lag : 2 * lag], draws[lag :: 2 * lag], 4)[0]
    assert stats.chisquare(cells.ravel()).pvalue > 0.001
    assert len(np.unique(np.diff(first(1000)[::lag]))) == 999 // lag


def test_studies_share_no_more_seeds_than_chance_would():
    assert len(np.intersect1d(first(10_000, seed=1), first(10_000, seed=2))) < 3


def test_a_simulator_gets_python_ints():
    simulate = Recorder()
    select_best(simulate, [0, 1], 10, common_seeds=False)
    assert {type(seed) for _, seed in simulate.calls} == {int}
