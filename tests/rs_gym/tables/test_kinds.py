import numpy as np
import pytest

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
        (A + B, "a sum"),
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


def test_counts_headed_trial_may_be_a_design(read):
    with pytest.raises(ValueError, match="'Trial' may be a design or number the rows"):
        read({"Trial": [9, 8, 9, 10, 7, 9], "Control": [5, 6, 4, 5, 5, 7]})
