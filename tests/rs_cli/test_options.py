import re

import pandas as pd
import pytest

from helpers import STORED


@pytest.mark.parametrize("command", ["select", "compare --budget 20 --episodes 20 --agents ea"])
def test_the_flags_that_a_refusal_gives_read_the_table(run, command):
    line = f"{command} --replications {STORED / 'tables' / 'batch_run.csv'}"
    flags = re.search("--design-column .*", run(line, 2))[0]
    printed = run(f"{line} {flags}")
    assert "Designs: 4, from 'density', 'vision'" in printed
    assert "5 each, of 'happy', paired by 'iteration'" in printed
    assert "Left out: columns 'RunId', 'Step', 'moves'" in printed


def test_designs_and_runs_on_two_sheets_of_one_workbook(run):
    with pd.ExcelWriter("study.xlsx") as book:
        pd.read_csv("designs.csv").to_excel(book, sheet_name="designs", index=False)
        runs = {"middle": [2.1, 2.3, 2.2], "big": [3.1, 3.3, 3.4], "other": [9.1, 9.4, 9.2]}
        pd.DataFrame(runs).to_excel(book, sheet_name="runs", index=False)
    line = "select --designs study.xlsx --function model.py:cost --budget 20"
    assert "Design 0 is selected" in run(f"{line} --sheet designs")
    table = "--replications study.xlsx --sheet runs --columns middle,big"
    assert "Design 0 is selected" in run(f"{line} --designs-sheet designs {table}")


def test_table_flags_need_a_table(run):
    assert "give it with --replications" in run("compare --metric cost", 2)
