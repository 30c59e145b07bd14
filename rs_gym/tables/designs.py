"""A file of designs, for `rs-gym select`."""

import math
import re
from functools import cache, partial
from typing import Any

from rs_gym.tables import headings, numerals
from rs_gym.tables.sheets import Sheet
from rs_gym.tables.sources import read_sheet
from rs_gym.tables.summaries import agreement
from rs_gym.tables.workbooks import UNCOMPUTED

# A spreadsheet's errors, and negative numbers as accountants write them.
_BROKEN = re.compile(r"#[A-Z/0]+[!?]|\(\d+\.\d+\)|\d[\d.,]*-")


def read_designs(
    source: Any,
    header: bool | None = None,
    sheet: str | None = None,
    *,
    booleans: bool = True,
    grouped_ints: bool = True,
) -> list[Any]:
    """A design for each row: a dict if the columns have names; else a tuple, or one bare value.

    Args:
        booleans: If False, `true` and `FALSE` stay as typed.
        grouped_ints: If False, `1,200` is a float.
    """
    cells = read_sheet(source, sheet, bool(header), all_text=True)
    parse = cache(partial(_value, cells.decimal_comma, grouped_ints))  # a grid repeats few values
    typed = [cells.cells(column) for column in range(len(cells.names))]
    start = 0 if cells.headed else 1
    parsed = [2 * sum(parse(x) != x for x in c[start:]) >= sum(map(bool, c[start:])) for c in typed]
    if not cells.headed and header is None and len(cells.numbers) > 1:
        tops = [column[0] for column, wanted in zip(typed, parsed, strict=True) if wanted]
        if any(top and numerals.number(top, cells.decimal_comma) is None for top in tops):
            return read_designs(source, True, sheet, booleans=booleans, grouped_ints=grouped_ints)
        if not tops:
            raise cells.error(
                0, "this row may be a header or a design; say which with --header or --no-header"
            )
    if len(set(cells.names)) < len(cells.names):
        raise ValueError(f"{cells.source}: the columns need different names")
    columns = [
        [
            parse(x) if (booleans if x.lower() in numerals.BOOLEANS else wanted) else x
            for x in column
        ]
        for column, wanted in zip(typed, parsed, strict=True)
    ]
    rows = list(zip(*columns, strict=True))
    if len(rows) > 2 and _ends_with_totals(cells, typed[0]):
        rows.pop()
    for column, values in enumerate(columns):  # refuses #REF!, and a 1,200 that may be 1.2
        if meant := [
            k for k, value in enumerate(values[: len(rows)]) if _is_meant_as_number(value)
        ]:
            cells.samples([column], meant)
    for index, row in enumerate(rows if sum(parsed) > 1 else []):
        if all(isinstance(value, str) and parse(value) == value for value in row):
            raise cells.error(index, "this row has no numbers, unlike the others")
    if cells.headed:
        return [{n: value for n, value in zip(cells.names, row, strict=True) if n} for row in rows]
    return [row if len(row) > 1 else row[0] for row in rows]


def _ends_with_totals(cells: Sheet, labels: list[str]) -> bool:
    if not headings.TOTAL.fullmatch(labels[-1]):  # Min, Mean and Max are likelier to be designs
        return False
    share = agreement(cells.numbers[-1], cells.numbers[:-1], n_statistics=1)
    if 0 < share < 1:
        raise cells.error(-1, "this row may be a design or a row of totals: rename or delete it")
    return share == 1


def _is_meant_as_number(value: Any) -> bool:
    return not isinstance(value, str) or value == UNCOMPUTED or bool(_BROKEN.fullmatch(value))


def _value(decimal_comma: bool, grouped_ints: bool, cell: str) -> Any:
    if cell.lower() in numerals.BOOLEANS:
        return numerals.BOOLEANS[cell.lower()]
    number = numerals.number(cell, decimal_comma)
    if number is None or math.isnan(number) or re.match(r"0\d", cell) or numerals.unit(cell):
        return cell  # 007 is a name
    not_whole = "[a-zA-Z,]" if decimal_comma else "[a-zA-Z.．]"
    if re.search(not_whole if grouped_ints else r"[^\d+-]", cell):
        return number
    return int(re.sub(r"[^\d-]", "", cell.replace("−", "-")))
