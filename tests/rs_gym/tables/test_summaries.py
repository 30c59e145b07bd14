import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rs_gym import read_table

STATISTICS = {"Total": "sum", "Average": "mean", "Std Dev": "std", "Median": "median", "Max": "max"}


@given(
    seed=st.integers(0, 999),
    label=st.sampled_from(sorted(STATISTICS)),
    layout=st.sampled_from(["row", "column", "design's row", "replication", "design"]),
)
def test_a_rounded_summary_is_left_out_wherever_it_stands(seed, label, layout):
    values = np.random.default_rng(seed).normal([100, 150, 200], 20, (4, 3)).round(2)
    frame = pd.DataFrame(values, ["iris", "wine", "digits", "cars"], ["fifo", "sjf", "edd"])
    frame = frame.rename_axis(index="dataset", columns="design")
    if layout in ("row", "replication"):
        frame.loc[label] = frame.agg(STATISTICS[label]).round(2)
    else:
        frame[label] = frame.agg(STATISTICS[label], axis=1).round(2)
    if layout in ("row", "column"):
        table = read_table(frame)
    else:
        turned = frame.T if layout == "design's row" else frame.stack().to_frame("y")
        table = read_table(turned, design="design")
    np.testing.assert_equal(table.values, values)
    assert label in table.description.split("Left out")[1]


@pytest.mark.parametrize("label", ["Summe,", ",", None])
def test_sums_need_no_english_label(read, label):
    rows = ["a,b", "1.5,2.5", "1.7,2.2", "1.1,2.1", "4.3,6.8"]
    starts = ["run,", "1,", "2,", "3,", label] if label else [""] * 5
    assert len(read("\n".join(map(str.__add__, starts, rows, strict=False))).values) == 3
