import numpy as np
import pandas as pd
import pytest

from helpers import python
from rs_train import compare


@pytest.fixture(scope="module")
def results():
    return compare(["ea", "kg"], "tight", 50, budgets=[30])


def test_a_row_for_each_agent_is_what_the_file_holds(results, tmp_path):
    frame = results.to_frame(baseline="kg")
    results.save(tmp_path / "r.csv", "kg")
    pd.testing.assert_frame_equal(frame, pd.read_csv(tmp_path / "r.csv")[frame.columns])
    assert frame.pcs.tolist() == [result.pcs for result in results]
    assert frame.gain.tolist() == [results.difference("ea", "kg").mean, 0]
    alone = results["ea"].to_frame()
    pd.testing.assert_frame_equal(alone, frame[alone.columns][:1])


def test_rows_of_episodes_and_of_budgets(results):
    episodes = results.to_frame("episodes").pivot(index="episode", columns="agent")
    assert np.array_equal(episodes["score", "kg"], results["kg"].scores)
    assert np.array_equal(episodes["opportunity_cost", "ea"], results["ea"].costs)
    assert results["kg"].to_frame("budgets").to_numpy().tolist() == [
        ["kg", *point] for point in results["kg"].curve
    ]
    assert results.to_frame("budgets").budget.tolist() == [30, 50, 30, 50]
    with pytest.raises(ValueError, match="rows must be one of agents, episodes, budgets"):
        results.to_frame("designs")


def test_scoring_a_function_imports_neither_pandas_nor_torch():
    script = """
import sys, rs_train
rs_train.evaluate(lambda observations: observations[:, :10], "tight", 2)
print({"pandas", "torch"} & set(sys.modules))
"""
    assert python("-c", script) == "set()\n"
