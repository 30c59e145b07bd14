import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rs_train.experiment.intervals import across_seeds


def test_the_interquartile_mean_drops_a_quarter_at_each_end():
    figures = across_seeds([np.array([-100.0, 1, 2, 3]), np.array([4.0, 5, 6, 1000])])
    assert (figures["iqm"], figures["mean"]) == (3.5, 921 / 8)


def test_the_interval_of_many_seeds_is_two_standard_errors():
    scores = np.random.default_rng(0).standard_normal(200)
    figures = across_seeds([scores])
    width = figures["mean_high"] - figures["mean_low"]
    assert width == pytest.approx(3.92 * scores.std() / 200**0.5, rel=0.05)


@given(st.lists(st.integers(-100, 100), min_size=1, max_size=4))
def test_scenarios_that_differ_add_no_width(levels):
    figures = across_seeds([np.full(3, float(level)) for level in levels])
    assert figures["mean_low"] == figures["mean_high"] == pytest.approx(np.mean(levels))


def test_one_seed_has_no_interval():
    assert np.isnan(across_seeds([np.array([0.5])])["iqm_low"])
