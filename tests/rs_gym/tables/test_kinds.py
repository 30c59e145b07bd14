import numpy as np
import pytest

from helpers import STORED
from rs_gym import read_table

RNG = np.random.default_rng(0)
A, B = RNG.normal([[5], [6]], 1, (2, 24)).round(2)


@pytest.mark.parametrize(
    ("values", "looks"),
    [
        (range(24), "a counter"),
        (range(100, 340, 10), "a counter"),
        (np.cumsum(RNG.random(24)), "a counter"),
        (RNG.integers(2**31, size=24), "seeds"),
        ([100] * 24, "a setting"),
        ([0.1, 0.5, 0.9] * 8, "a parameter"),
        ([20] * 5 + [30] * 12 + [40] * 7, "a parameter"),
        (RNG.integers(2, 5, 24), "a parameter"),
        (RNG.permutation(60)[:24] + 1, "a parameter"),
        (RNG.permutation(24) * 0.5, "a parameter"),
        (np.sort(RNG.random(24))[::-1], "a parameter"),
        (A + B, "a sum"),
        (np.maximum(A, B), "a sum or a summary"),
    ],
)
def test_a_column_that_holds_no_samples_is_asked_about_under_any_name(read, values, looks):
    columns = {"Spalte": values, "fifo": A, "sjf": B}
    with pytest.raises(ValueError, match=f"'Spalte' looks like {looks}"):
        read(columns)
    assert read(columns, columns="fifo,sjf").names == ("fifo", "sjf")


@pytest.mark.parametrize("values", [[0] * 24, [5.5] * 24, [0] * 21 + [80, 0, 80]])
def test_a_design_may_be_constant_or_have_rare_events(read, values):
    assert read({"fixed": values, "fifo": A, "sjf": B}).values[:, 0].tolist() == values


@pytest.mark.parametrize(
    ("columns", "looks"),
    [
        ({"Spalte": [12.5, 25, 50, 100, 200], "fifo": A[:5]}, "a parameter"),
        ({"Spalte": RNG.permutation([10, 20, 30] * 4), "fifo": RNG.poisson(20, 12)}, "a parameter"),
        ({"Spalte": RNG.integers(10**4, 10**5, 9), "fifo": RNG.poisson(50, 9)}, "seeds"),
        ({"north": A, "south": B, "Spalte": A + B, "west": A[::-1]}, "a sum"),
    ],
)
def test_so_is_one_in_a_short_table_or_among_counts(read, columns, looks):
    with pytest.raises(ValueError, match=f"'Spalte' looks like {looks}"):
        read(columns)


def test_a_column_on_another_scale_gets_a_warning_unless_it_is_named_as_a_design(read):
    far = RNG.uniform(100, 300, 24)
    with pytest.warns(UserWarning, match="'heat' is on another scale than 'fifo', 'sjf'"):
        read({"fifo": A, "heat": far, "sjf": B})
    assert read({"net1": A, "net2": far, "net3": B}).names == ("net1", "net2", "net3")
    assert read({"fifo": A, "heat": far}, columns="fifo,heat").names == ("fifo", "heat")


def test_counts_headed_trial_may_be_a_design(read):
    with pytest.raises(ValueError, match="'Trial' may be a design or number the rows"):
        read({"Trial": [9, 8, 9, 10, 7, 9], "Control": [5, 6, 4, 5, 5, 7]})


def test_a_thousands_point_is_an_error_and_not_another_scale():
    with pytest.raises(ValueError, match="decimals or thousands"):
        read_table(STORED / "tables" / "thousands_dots.csv")
