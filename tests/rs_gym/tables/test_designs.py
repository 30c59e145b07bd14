import re

import numpy as np
import pytest

from helpers import STORED
from rs_gym.tables.designs import read_designs


def test_a_file_of_designs(tmp_path):
    path = tmp_path / "d.csv"
    path.write_text("name;beds;rate\n007;30;1,5\nb;auto;2,5\nc;inf;1\nTotal;30;5\n")
    assert [tuple(design.values()) for design in read_designs(path)] == [
        ("007", 30, 1.5),
        ("b", "auto", 2.5),
        ("c", np.inf, 1),
    ]
    path.write_text("beds,rate\ncount,per day\n30,1.5\n10,2\n")
    with pytest.raises(ValueError, match="line 2: this row has no numbers"):
        read_designs(path)


def test_a_design_may_be_named_total(tmp_path):
    path = tmp_path / "d.csv"
    path.write_text("recall,share,cost\nNone,0,1\nPartial,0.5,2\nTotal,1,4\n")
    assert read_designs(path)[-1] == {"recall": "Total", "share": 1, "cost": 4}
    path.write_text(path.read_text().replace("4", "3"))
    with pytest.raises(ValueError, match="line 4: this row may be a design or a row of totals"):
        read_designs(path)


def test_booleans_are_booleans_and_other_text_is_as_typed():
    first, second = read_designs(STORED / "tables" / "designs_with_booleans.csv")
    assert first == {"beds": 10, "overflow": False, "shifts": "1|2|3"}
    assert first["overflow"] is False
    assert second["overflow"] is True


@pytest.mark.parametrize("cell", ["#REF!", "(0.5)", "1.042"])
def test_a_number_that_may_be_misread_is_refused(tmp_path, cell):
    (path := tmp_path / "d.csv").write_text(f"name;beds\na;{cell}\nb;974\nc;981\n")
    with pytest.raises(ValueError, match=re.escape(cell)):
        read_designs(path)


def test_a_decimal_point_in_another_column_shows_what_a_comma_marks(tmp_path):
    (path := tmp_path / "d.csv").write_text('beds,rate\n"1,200",0.5\n30,2.5\n')
    assert read_designs(path)[0] == {"beds": 1200, "rate": 0.5}
