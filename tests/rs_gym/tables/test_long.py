import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rs_gym import read_table


@given(seed=st.integers(0, 999))
def test_rows_in_any_order_give_what_pandas_pivots(seed):
    rng = np.random.default_rng(seed)
    grid = pd.MultiIndex.from_product([[1, 2], ["x", "y"], 2**60 + np.arange(6)], names=list("abc"))
    runs = grid.to_frame(index=False).assign(y=rng.normal(size=24)).sample(20, random_state=rng)
    table = read_table(runs, design=["a", "b"], metric="y", replication="c")
    expected = runs.pivot(index="c", columns=["a", "b"], values="y")
    designs = list(zip(map(int, table.parameters["a"]), table.parameters["b"], strict=True))
    order = pd.concat(runs.query(f"a == {a} and b == {b!r}")["c"] for a, b in designs).unique()
    np.testing.assert_equal(table.values, expected.loc[order, designs].to_numpy())


@pytest.mark.parametrize(
    ("ids", "paired"),
    [
        ({}, False),
        ({"run": [1, 2, 3, 4]}, False),
        ({"rep": [1, 2, 1, 2]}, True),
        ({"run": [1, 2, 3, 4], "seed": [7, 8, 7, 8]}, True),
        ({"rep": [1, 2, 1, 2], "seed": [5, 6, 7, 8]}, False),
    ],
)
def test_only_a_shared_replication_pairs_samples(read, ids, paired):
    table = read({"design": list("aabb"), "y": [1.5, 2, 3, 4]} | ids)
    assert (table.paired, table.values.tolist()) == (paired, [[1.5, 3], [2, 4]])
    assert ("not paired" in table.description) != paired


@pytest.mark.parametrize("names", [("s", "S", "Total"), ("None", "NA", "x"), ("3.1", "3.10", "03")])
def test_names_that_share_a_replication_are_different_designs(read, names):
    assert read({"design": names * 2, "rep": [1, 1, 1, 2, 2, 2], "y": range(1, 7)}).names == names


def test_jaamsim_summaries_are_no_runs(read):
    rows = "1,1,2.5\n1,2,3.5\n1,,3,1.2\n2,1,4.5\n2,2,5.5\n2,,5,1.5\n"
    table = read(f"Scenario,Replication,[Queue].Length\n{rows}".replace(",", "\t"))
    assert (table.names, table.values.tolist()) == (("1", "2"), [[2.5, 4.5], [3.5, 5.5]])


def test_an_unquoted_comma_is_not_cut_off(read):
    with pytest.raises(ValueError, match="line 202: this row is longer than the header"):
        read("design,y\n" + "a,900\nb,950\n" * 100 + "a,1,200\n")


def test_a_design_whose_runs_all_failed_is_left_out_and_named(read):
    table = read("design,y\na,1\nb,\nc,3\na,2\n")
    assert table.names == ("a", "c")
    assert "'b' (no outputs)" in table.description
