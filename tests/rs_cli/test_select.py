import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from helpers import STORED


def test_a_padded_table_does_not_win(run):
    costs = np.random.default_rng(0).normal([9, 5, 7], 0.5, (20, 3))
    np.savetxt("t.csv", np.pad(costs, (0, 1)), delimiter=",")
    printed = run("select --replications t.csv --minimize --next 6")
    assert "padding" in printed
    assert "Design 1 is selected" in printed
    assert sum(int(line.split()[-1]) for line in printed.split("───\n")[-1].splitlines()[:-1]) == 6
    assert "1.0000" in run("compare --replications t.csv --minimize --budget 20 --episodes 20")


@pytest.mark.parametrize("workers", [1, 2])
def test_select_with_a_function(run, workers):
    printed = run(
        "select --designs designs.csv --function model.py:cost --budget 20 --minimize --out o.csv "
        f"--workers {workers}"
    )
    assert "Design 1 is selected" in printed
    assert len(Path("o.csv").read_text().splitlines()) == 4


@pytest.mark.parametrize("placeholders", ["", "{name} {size} {seed}"])
def test_select_with_a_command_uses_no_shell_and_goes_on_from_its_journal(run, placeholders):
    line = f"select --designs designs.csv --command '{sys.executable} model.py {placeholders}'"
    run(f"{line} --budget 8 --journal j")
    assert "Design 0 is selected" in run(f"{line} --budget 10 --journal j")
    calls = Path("calls.txt").read_text()
    assert len(calls.splitlines()) == 10
    assert "['$(touch x); y', '1', '" in calls
    assert not Path("x").exists()


def test_a_function_finds_the_modules_beside_its_file(run):
    Path("lab").mkdir()
    Path("model.py").rename("lab/neighbour.py")
    Path("lab/sim.py").write_text("from neighbour import cost")
    assert "Design 0" in run("select --designs designs.csv --function lab/sim.py:cost --budget 9")


def test_a_terminated_selection_leaves_a_journal(run):
    run("select --designs designs.csv --function model.py:terminated --budget 9", 130)
    assert next(Path().glob("*.journal")).read_text().count("\n") == 1 + 4


def test_a_failed_selection_leaves_a_journal(run):
    line = "select --designs designs.csv --function model.py:flaky --budget 9 --seed 0"
    printed = run(f"{line} --replications {STORED / 'ragged.csv'}", 2)
    assert "returned None for design" in printed
    assert next(Path().glob("*.journal")).name in printed


@pytest.mark.parametrize("table", ["paired", "unpaired"])
def test_a_version_1_journal_goes_on_with_its_table_and_designs_as_they_were_read(run, table):
    shutil.copytree(STORED / "v1-studies", ".", dirs_exist_ok=True)
    journal = Path(f"{table}.journal")
    stored = journal.read_text().splitlines(keepends=True)
    journal.write_text("".join(stored[:5]))
    run(
        f"select --designs designs.csv --function model.py:cost --replications {table}.csv "
        f"--budget 21 --agent ea --journal {journal}"
    )
    assert sorted(journal.read_text().splitlines(keepends=True)) == sorted(stored)


def test_a_command_gets_booleans_as_they_were_typed(run):
    Path("designs.csv").write_text("overflow,size\ntrue,1\nFALSE,2\n")
    run(f"select --designs designs.csv --budget 4 --command '{sys.executable} model.py'")
    assert "['true', '1'," in Path("calls.txt").read_text()
