import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import damaged
from rs_gym import read_table
from rs_gym.tables import numerals, sheets
from rs_gym.tables.designs import read_designs

VALUES = [[1.5, 1200.25], [2.5, np.nan], [-3.5, 4.75]]


CLEAN = "a,b\n1.5,1200.25\n2.5,\n-3.5,4.75\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        "a,b,Remarks\n-,-,\n1.5,1200.25,ok\n2.5,,ok\n-3.5,4.75,\n",
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Results of March\n\n" + CLEAN.replace("\n", "\n,\n") + "\n\n",
        'a, b\n1.5,"1,200.25"\n2.5, NA\n−3.5, 4.75',
        "Replication,a,b\n1,1.5,1200.25\n2,2.5,\n3,-3.5,4.75\nMean,0.17,602\n",
        ",a,b\n0,1.5,1200.25\n1,2.5,\n2,-3.5,4.75\n",
        "DESIGN,Rep,cost\na,1,1.5\nb,1,1200.25\na,2,2.5\nb,3,4.75\na,3,-3.5\n".replace(
            "b,3,4.75\na,3,-3.5", "a,3,-3.5\nb,3,4.75"
        ),
        "design,rep,y\na,1,1.5\nb,1,1200.25\nA,2,2.5\na.,3,-3.5\nB,3,4.75\n",
        "design,rep,y\na,1,1.5\na,2,2.5\na,3,-3.5\na,Sum,.5\nb,1,1200.25\nb,3,4.75\nTotal,,1205.5",
    ],
)
def test_files_as_people_save_them(read, text):
    table = read(text)
    assert table.names == ("a", "b")
    np.testing.assert_equal(table.values, VALUES)


def test_files_without_a_header(read):
    np.testing.assert_equal(read(CLEAN[4:]).values, VALUES)
    long = read("a,1.5\nb,2\na,3\nb,4\n")
    assert (long.names, long.values.tolist()) == (("a", "b"), [[1.5, 2], [3, 4]])


def test_a_design_may_be_named_note(read):
    assert read(CLEAN.replace("a,b", "a,Note")).names == ("a", "Note")


def test_names_that_share_a_replication_are_different_designs(read):
    text = "design,rep,y\ns,1,1\nS,1,2\nTotal,1,3\ns,2,4\nS,2,5\nTotal,2,6\n"
    assert read(text).names == ("s", "S", "Total")


def test_xlsx(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Costs"], [], ["a", "b"], [1.5, 1200.25], [2.5, None], [-3.5, 4.75]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    np.testing.assert_equal(read_table(tmp_path / "t.xlsx").values, VALUES)
    (tmp_path / "t.xlsx").write_text(CLEAN)
    with pytest.raises(ValueError, match="not a readable xlsx"):
        read_table(tmp_path / "t.xlsx")


def test_padding_is_left_out_but_a_design_of_zeros_is_real(read):
    with pytest.warns(UserWarning, match="padding"):
        assert read("1.5,2.5,0\n3.5,4.5,0\n0,0,0\n").values.shape == (2, 2)
    assert read("1.5,2.5,0\n3.5,4.5,0\n5.5,6.5,0\n").values.shape == (3, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "'a' is not a number"),
        ("a,b\n1,2\n3,4o\n", "line 3: '4o' is not a number"),
        ("a,b\n1,inf\n", "must be finite"),
        ("a,b\n1,\n2,\n", "design 'b' has no replications"),
        ("design,y\na,1\nA,2\na,3\n", "line 3: 'a' and 'A' may be one design or two"),
        ("design,y\na,1\na,2\nTotal,9\n", "line 4: 'Total' may be a design or a summary"),
        ("run,a\nmean,2\n", "only summaries"),
        ("a,b\n" + "1,2\n" * 700 + "3,1_0\n", "line 702: '1_0' is not a number"),
        ("a,a\n1,2\n", "two designs are named 'a'"),
        ("a;b\n1,200;3,400\n", "decimals or thousands"),
        ("1,2,3\n4,7,1\n", "--header or --no-header"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(sheets.MAX_FILE_MIB * 2**20 + 1)
    with pytest.raises(ValueError, match="larger than the limit"):
        read_table(tmp_path / "big.csv")


@pytest.mark.parametrize("text", ["1\n" * 101, "1\r" * 101, "1 " * 101, "1,2\n" * 51])
def test_too_many_cells_are_refused_before_they_are_parsed(read, monkeypatch, text):
    monkeypatch.setattr(sheets, "MAX_CELLS", 100)
    assert read("1.5      2.5\n" * 45).values.size == 90
    monkeypatch.delattr(sheets.csv, "reader")
    with pytest.raises(ValueError, match="limit of 100 cells"):
        read(text)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_FILE_MIB", 1)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("xl/sharedStrings.xml", " " * 2**21)
    with pytest.raises(ValueError, match="unpacks to more than the limit"):
        read_table(tmp_path / "t.xlsx")


@given(st.lists(st.text("01.,_-e na", max_size=5).map(str.strip), max_size=4), st.booleans())
def test_the_quick_way_to_read_numbers_agrees_with_the_careful_one(cells, decimal_comma):
    careful = [numerals.number(cell, decimal_comma) for cell in cells]
    np.testing.assert_equal(numerals.numbers(cells, decimal_comma), careful)


@given(content=damaged(CLEAN.encode()) | damaged(b"design,y\na,1\nb,2\na,3\nb,4\n"))
def test_a_damaged_file_gives_a_table_or_names_the_cause(read, content):
    try:
        assert not np.isinf(read(content).values).any()
    except ValueError as error:
        assert "table.csv" in str(error) or "replications" in str(error)


CELLS = ["1", "2", "0", "3.5", "1,5", "", "a", "design", "rep", "Total", "note", '"', "inf", "-"]


@settings(max_examples=400)
@given(
    rows=st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3), min_size=1, max_size=6),
    separator=st.sampled_from(",; "),
)
def test_any_arrangement_of_cells_is_read_or_named(tmp_path, rows, separator):
    (path := tmp_path / "mine.csv").write_text("\n".join(map(separator.join, rows)))
    for reader in (lambda: read_table(path).values.size, lambda: read_designs(path)):
        try:
            assert reader()
        except ValueError as error:
            assert "mine.csv" in str(error) or "replications" in str(error)
