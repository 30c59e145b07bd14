import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import damaged
from rs_gym import read_table
from rs_gym.tables import limits

ROWS = [["run", "a", "b"], [1, 1.5, 2.5], [2, 3.5, 4.5]]


@pytest.fixture
def workbook(tmp_path):
    def workbook(*sheets, edit=lambda xml: xml):
        book = openpyxl.Workbook()
        for number, rows in enumerate(sheets):
            sheet = book.create_sheet(f"Week {number}")
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "saved.xlsx")
        with (
            zipfile.ZipFile(tmp_path / "saved.xlsx") as saved,
            zipfile.ZipFile(path := tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as edited,
        ):
            for name in saved.namelist():
                edited.writestr(name, (edit if "sheet2" in name else bytes)(saved.read(name)))
        return path

    return workbook


def stored(value):
    return lambda xml: xml.replace(b"<v />", b"<v></v>").replace(b"<v></v>", b"<v>%s</v>" % value)


def test_a_title_and_a_row_of_formulas_are_left_out(workbook):
    path = workbook([["Costs"], [], *ROWS, ["Mean", "=AVERAGE(B4:B5)", "=AVERAGE(C4:C5)"]])
    assert read_table(path).values.tolist() == [[1.5, 2.5], [3.5, 4.5]]


def test_one_of_several_sheets(workbook):
    path = workbook(ROWS, [["c", "d"], [1.5, 2.5]])
    with pytest.raises(ValueError, match=r"\('Week 0', 'Week 1'\): name one with --sheet"):
        read_table(path)
    assert read_table(path, sheet="week 1").names == read_table(path, sheet=2).names == ("c", "d")
    with pytest.raises(ValueError, match="no sheet 'May'"):
        read_table(path, sheet="May")


def test_a_formula_needs_a_stored_value(workbook):
    rows = [*ROWS, [3, 5.5, "=B4+1"]]
    assert read_table(workbook(rows, edit=stored(b"6.5"))).values[-1].tolist() == [5.5, 6.5]
    for placeholder in (b"", b"0"):
        with pytest.raises(ValueError, match="line 4: a formula has no stored value"):
            read_table(workbook(rows, edit=stored(placeholder)))


def test_an_error_is_no_missing_run(workbook):
    with pytest.raises(ValueError, match="line 4: '#DIV/0!' is not a number"):
        read_table(workbook([*ROWS, [3, "#DIV/0!", 1]]))


def test_a_workbook_past_the_limits_is_refused(workbook, monkeypatch):
    with pytest.raises(ValueError, match="limit of 20,000,000 cells"):
        read_table(workbook([{"XFD": 1}, *[[]] * 2000, [1]]))
    monkeypatch.setattr(limits, "MAX_FILE_MIB", 1)
    with pytest.raises(ValueError, match="unpacks to more than the limit"):
        read_table(workbook(ROWS, edit=lambda xml: xml + b" " * 2**21))


@given(data=st.data())
def test_a_damaged_workbook_gives_a_table_or_names_the_cause(workbook, data):
    path = workbook(ROWS, edit=lambda xml: data.draw(damaged(xml)))
    if data.draw(st.booleans()):
        content = path.read_bytes()
        path.write_bytes(content[:1000] + data.draw(st.binary(max_size=9)) + content[1009:])
    try:
        assert read_table(path).values.size
    except ValueError as error:
        assert "t.xlsx" in str(error) or "replications" in str(error)
