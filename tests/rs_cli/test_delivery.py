import io
import shutil
import sys
from pathlib import Path

import pytest

from helpers import STORED
from rs_cli.delivery import deliver

SELECT = "select --designs designs.csv --function model.py:cost --budget 9"


class HungUp(io.StringIO):
    def write(self, text):
        raise OSError("Input/output error")


def test_a_failed_print_leaves_the_output_and_the_samples(run, monkeypatch):
    monkeypatch.setattr(sys, "stdout", HungUp())
    printed = run(f"{SELECT} --out o.csv", 2)
    assert len(Path("o.csv").read_text().splitlines()) == 4
    (journal,) = Path().glob("*.journal")
    assert journal.name in printed
    assert journal.read_text().count("\n") == 1 + 9


def test_a_cp1252_terminal_gets_the_result(run, monkeypatch):
    Path("designs.csv").write_text("name,size\nŁódź,3\nCafé,1\n", "utf-8")
    monkeypatch.setattr(sys, "stdout", terminal := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    run(SELECT)
    printed = terminal.buffer.getvalue().decode("cp1252")
    assert all(text in printed for text in ("Design 0 is selected", "-----", "Café", r"\u0141ód"))


def test_a_failed_save_stops_neither_the_next_nor_the_print(tmp_path, capsys):
    with pytest.raises(FileNotFoundError):
        deliver("the result", (tmp_path / "no" / "a", Path.touch), (tmp_path / "b", Path.touch))
    assert (tmp_path / "b").exists()
    assert capsys.readouterr().out == "the result\n"


@pytest.mark.parametrize(
    "flags",
    [
        "--out new.csv --journal ./new.csv",
        "--plot new.png --journal new.png",
        "--out study.csv",
        "--plot study.png",
    ],
)
def test_an_output_onto_a_journal_is_refused_before_any_work(run, flags):
    for name in ("study.csv", "study.png"):
        shutil.copy(STORED / "v1.journal", name)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    printed = run(f"{SELECT} {flags}", 2)
    assert "would overwrite" in printed or "is the journal" in printed
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_output_stays_where_it_was_named_when_the_simulator_changes_folder(run, tmp_path):
    (inner := tmp_path / "inner").mkdir()
    Path("moves.py").write_text(f"import os\ndef cost(*run): return os.chdir({str(inner)!r}) or 1")
    run("select --designs designs.csv --function moves.py:cost --budget 6 --out o.csv")
    assert [path.parent for path in tmp_path.rglob("o.csv")] == [tmp_path]
