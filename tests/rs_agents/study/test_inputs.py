import itertools

import numpy as np
import pytest

from helpers import (
    DESIGNS,
    Recorder,
)
from rs_agents import Selector, select_best
from rs_gym import Table


def test_earlier_replications_count():
    simulate = Recorder()
    choice = select_best(simulate, DESIGNS, 30, replications={0: [90, 91, 92], 1: [0.1]}, seed=0)
    assert (len(simulate.calls), choice.counts.sum()) == (26, 30)
    assert choice.means[0] > 10


@pytest.mark.parametrize(
    ("designs", "names", "means"),
    [
        (["low", "mid", "high"], ["High", "low", "mid"], [20, 30, 10]),
        ([4, 5, 6], ["6.0", "4", "5"], [20, 30, 10]),
        ([{"beds": 3, "name": n} for n in "abc"], ["c", "a", "b"], [20, 30, 10]),
        (["low", "mid", "high"], ["3", "1", "2"], [20, 30, 10]),
        (["low", "mid", "high"], ["x", "y", "z"], [10, 20, 30]),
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
