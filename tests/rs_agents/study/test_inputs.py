import itertools

import numpy as np
import pandas as pd
import pytest

from helpers import (
    DESIGNS,
    Recorder,
)
from rs_agents import Selector, select_best
from rs_agents.study.inputs import earlier_results
from rs_gym import Table, read_table


def test_earlier_replications_count():
    simulate = Recorder()
    choice = select_best(simulate, DESIGNS, 30, replications={0: [90, 91, 92], 1: [0.1]}, seed=0)
    assert (len(simulate.calls), choice.counts.sum()) == (26, 30)
    assert choice.means[0] > 10


@pytest.mark.parametrize(
    ("designs", "names", "means"),
    [
        (["low", "mid", "high"], ["High", "low", "mid"], [20, 30, 10]),
        (["low", "mid", "high"], ['"high"', '"low"', '"mid"'], [20, 30, 10]),
        ([4, 5, 6], ["6.0", "4", "5"], [20, 30, 10]),
        ([{"beds": 3, "name": n} for n in "abc"], ["c", "a", "b"], [20, 30, 10]),
        (["low", "mid", "high"], ["3", "1", "2"], [20, 30, 10]),
        (["low", "mid", "high"], ["x", "y", "z"], [10, 20, 30]),
        (["s", "S", "m"], ["S", "m", "s"], [30, 10, 20]),
        ([1, 2, 3], ["0", "1", "2"], [10, 20, 30]),
        (["a", "new", "c", "b"], ["a", "b", "c"], [10, np.nan, 30, 20]),
    ],
)
def test_a_tables_columns_go_to_the_designs_that_they_name(designs, names, means):
    table = Table(np.array([[9.0, 19, 29], [11, 21, 31]]), tuple(names))
    np.testing.assert_equal(Selector(designs, 20, replications=table).result().means, means)


@pytest.mark.parametrize(
    ("designs", "names", "message"),
    [
        (["low", "high"], ("hihg", "low"), "'hihg' is not one"),
        ([1, 0], ("0", "1"), "places or their names"),
        ([10, 20], ("20", "30"), "'30' is not one"),
        ([10, 20], ("30", "40"), "'30' is not one"),
        ([2, 3], ("1", "2"), "'1' is not one"),
        ([{"beds": 10}, {"beds": 20}], ("20", "30"), "'30' is not one"),
        ("abc", ("x", "y"), "2 columns for 3 designs"),
    ],
)
def test_columns_that_may_belong_to_other_designs_are_refused(designs, names, message):
    with pytest.raises(ValueError, match=message):
        Selector(list(designs), 20, replications=Table(np.eye(2), names))


def test_endless_designs_are_refused(monkeypatch):
    monkeypatch.setattr("rs_agents.study.inputs.MAX_ALTERNATIVES", 99)
    with pytest.raises(ValueError, match="from 1 to 99 designs"):
        Selector(itertools.count(), 1000)


RUNS = pd.DataFrame({"beds": [2, 1, 2, 1], "Rate": [0.5, 1.0, 0.5, 1.0], "y": [20, 10, 21, 11]})


@pytest.mark.parametrize(
    "designs",
    [
        [
            {"name": n, "rate": r, "beds": b}
            for n, r, b in [("a", 1, 1), ("b", 1, 2), ("c", 0.5, 2)]
        ],
        [(1, 1), (2, 1), (2, 0.5)],
    ],
)
def test_runs_go_to_the_designs_with_their_parameters(designs):
    table = read_table(RUNS, design=["beds", "Rate"])
    indices, _, outputs = earlier_results(table, designs)
    assert dict(zip(outputs, indices, strict=True)) == {10: 0, 11: 0, 20: 2, 21: 2}
    with pytest.raises(ValueError, match="which is 0 of the designs"):
        earlier_results(table, designs[:2])
    with pytest.raises(ValueError, match="tells designs by 'beds', 'Rate'"):
        earlier_results(table, ["small", "large"])


@pytest.mark.parametrize(("paired", "numbers"), [(True, [0, 0, 1, 1]), (False, [0, 1, 2, 3])])
def test_unpaired_samples_share_no_replication(paired, numbers):
    indices, replications, _ = earlier_results(Table(np.eye(2), paired=paired), ["a", "b"])
    assert (indices.tolist(), replications.tolist()) == ([0, 1, 0, 1], numbers)
