import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rs_agents.study.log import SampleLog
from rs_agents.study.model.levels import fit_levels


def fitted(tables):
    """`tables` is episodes x rows x designs, with NaN where there is no run."""
    episodes, rows, designs = np.nonzero(~np.isnan(tables))
    log = SampleLog()
    log.add(designs * len(tables) + episodes, rows, tables[episodes, rows, designs])
    return fit_levels(log, len(tables), tables.shape[2])


def random_tables(seed, luck):
    rng = np.random.default_rng(seed)
    return rng.normal(0, luck, (3, 30, 1)) + rng.normal(np.arange(5), 0.1, (3, 30, 5))


@given(st.integers(0, 2**32))
def test_paired_designs_with_the_same_rows_differ_by_their_means(seed):
    tables = random_tables(seed, luck=10)
    offsets = fitted(tables).levels - tables.mean(axis=1)
    assert np.ptp(offsets, axis=1) == pytest.approx(0, abs=1e-9)


@given(st.integers(0, 2**32))
def test_the_luck_of_a_few_rows_is_taken_out(seed):
    tables = random_tables(seed, luck=100)
    tables[:, 3:, 0] = np.nan
    levels = fitted(tables).levels
    assert levels[:, 4] - levels[:, 0] == pytest.approx(4, abs=0.4)


@given(st.integers(0, 2**32))
def test_an_episode_is_fitted_as_it_would_be_alone(seed):
    tables = random_tables(seed, luck=0.2)
    tables[np.random.default_rng(seed).random(tables.shape) < 0.3] = np.nan
    together, alone = fitted(tables), fitted(tables[2:])
    assert together.levels[2] == pytest.approx(alone.levels[0])
    assert together.noise_var[2] == pytest.approx(alone.noise_var[0])
