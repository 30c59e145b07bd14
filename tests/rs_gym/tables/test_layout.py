import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import STORED
from rs_gym import read_table

A, B, C = np.random.default_rng(0).normal([[5], [6], [7]], 1, (3, 12)).round(2)
COUNTS = np.random.default_rng(0).poisson([[90], [70]], (2, 12))


@pytest.mark.parametrize(
    "name", ["No", "Index", "Sample", "Run", "Alternative", "Option", "Note", "Total", "Mean"]
)
def test_a_design_may_have_a_name_that_means_something_else(read, name):
    assert read({name: C, "fifo": A, "sjf": B}).names == (name, "fifo", "sjf")


@pytest.mark.parametrize("name", ["No", "Index", "Alternative"])
def test_so_may_one_with_whole_outputs(read, name):
    assert read({name: COUNTS[0], "fifo": COUNTS[1]}).names == (name, "fifo")


@pytest.mark.parametrize(
    "labels",
    [
        {"No": range(1, 13)},
        {"RunId": range(12), "seed": COUNTS[0] ** 4},
        {"dataset": [f"{letter}-bench" for letter in "abcdefghijkl"]},
        {"when": [f"2024-01-{day:02}" for day in range(1, 13)]},
        {"status": "ok"},
    ],
)
def test_labels_of_the_rows_are_left_out_and_named(read, labels):
    table = read(labels | {"fifo": A, "sjf": B})
    assert table.names == ("fifo", "sjf")
    assert all(repr(name) in table.description.split("Left out")[1] for name in labels)


def test_rows_that_may_be_designs_are_read_as_the_user_says(read):
    columns = {"model": ["forest", "boost", "linear"], "iris": A[:3], "wine": B[:3]}
    with pytest.raises(ValueError, match="'model' may name designs or replications"):
        read(columns)
    by_row, by_column = read(columns, design="MODEL"), read(columns, replication="model")
    assert (by_row.names, by_column.names) == (("forest", "boost", "linear"), ("iris", "wine"))
    np.testing.assert_equal(by_row.values.T, by_column.values)
    assert read(columns, columns=["wine"]).values.tolist() == B[:3, None].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"design": "speed"}, "no columns named 'speed'; its columns are 'RunId'"),
        ({"design": "density", "metric": "happy"}, "design '0.2' has replication '0' twice"),
        ({"design": "density", "metric": "density"}, "one purpose only"),
        ({"metric": "happy", "columns": "moves"}, "not both"),
        ({"metric": "happy"}, "which column names the designs"),
        ({"sheet": "runs"}, "has no sheets"),
    ],
)
def test_wrong_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        read_table(STORED / "tables" / "batch_run.csv", **options)


def test_a_second_factor_is_not_pooled_unasked(read):
    columns = {"design": ["a", "b"] * 6, "load": ["low"] * 6 + ["high"] * 6, "y": A}
    for design in (None, "design"):
        with pytest.raises(ValueError, match="'load' may be part of the design"):
            read(columns, design=design)
    assert read(columns, design="design", metric="y").values.shape == (6, 2)


def test_a_designs_statistics_are_not_its_replications(read):
    with pytest.raises(ValueError, match="'mean' looks like a summary"):
        read({"model": list("abcde"), "mean": A[:5], "std": B[:5]}, design="model")


@pytest.mark.parametrize("index", [pd.Index([10, 20], name="beds"), ["fifo", "sjf"]])
def test_a_data_frame_on_its_side_is_asked_about(read, index):
    with pytest.raises(ValueError, match="may name designs, with a column for each replication"):
        read(pd.DataFrame([A, B], index).to_csv())


def test_netlogos_columns_are_never_taken_for_designs(read):
    with pytest.raises(ValueError, match="--design-column density --metric burned"):
        read({"[run number]": range(1, 13), "density": A, "burned": B})


def test_a_row_for_each_time_step_is_named_as_the_cause(read):
    runs = {"RunId": np.arange(12) // 3, "Step": [0, 1, 2] * 4, "N": [5] * 6 + [9] * 6, "Gini": A}
    with pytest.raises(ValueError, match="a row for each 'Step' of a run"):
        read(runs, design="N", metric="Gini")


@pytest.mark.filterwarnings("ignore:.*another scale")
@given(seed=st.integers(0, 9999), n=st.sampled_from([4, 20, 200]), kind=st.integers(0, 3))
def test_ordinary_samples_are_read_with_no_question(read, seed, n, kind):
    rng = np.random.default_rng(seed)
    values = [
        rng.normal([10, 12, 9], 1, (n, 3)).round(2),
        rng.exponential([1, 5, 40], (n, 3)).round(1),
        rng.poisson([40, 45, 50], (n, 3)),
        rng.binomial(1, [0.3, 0.5, 0.9], (n, 3)),
    ][kind]
    table = read(dict(zip(["fifo", "sjf", "edd"], values.T, strict=True)))
    np.testing.assert_equal(table.values, values)
