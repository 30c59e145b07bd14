import csv

import pytest

from helpers import (
    AGENTS,
    normal,
)
from rs_agents import select_best


@pytest.mark.parametrize("agent", AGENTS)
def test_constant_outputs_leave_all_in_contention(agent):
    choice = select_best(lambda design, seed: -2, range(4), 30, agent=agent, seed=0)
    assert (choice.counts.sum(), len(choice.contenders), choice.means.tolist()) == (30, 4, [-2] * 4)
    assert choice.confidence <= 0.5
    assert "identical" in choice.table()


def test_names_stay_text_in_a_spreadsheet_and_a_picture(tmp_path):
    names = ["=1+1", "@x", "$\\bad$ [red]"]
    choice = select_best(lambda design, seed: normal(len(design), seed), names, 20, seed=0)
    choice.save(tmp_path / "c.csv")
    with (tmp_path / "c.csv").open() as file:
        assert [row["design"] for row in csv.DictReader(file)] == ["'=1+1", "'@x", names[2]]
    assert choice.plot(tmp_path / "c.png").axes
    assert names[2] in choice.table()
