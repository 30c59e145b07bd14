"""A file of designs, for `rs-gym select`."""

import math
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

from rs_gym.tables.sheets import Sheet, first_table_row, read_sheet


def read_designs(path: Path, header: bool | None = None) -> list[Any]:
    """A design for each row: a dict if the columns have names; else a tuple, or one bare value."""
    sheet = read_sheet(path)
    first = first_table_row(sheet)
    if len(sheet.rows) > first + 2 and _ends_with_totals(sheet, first):
        sheet.rows.pop()
    top, below = sheet.rows[first], sheet.rows[first + 1 :]
    parse = cache(partial(_value, sheet))  # a grid of designs repeats few values
    numeric = [
        2 * sum(parse(row[c]) != row[c] for row in below) >= len(below) for c in range(len(top))
    ]
    if header is None:
        header = bool(below) and any(
            n and sheet.number(cell) is None for n, cell in zip(numeric, top, strict=True)
        )
        if below and not any(numeric):
            raise sheet.error(
                first,
                "this row may be a header or a design; say which with --header or --no-header",
            )
    if header and (len(set(top)) < len(top) or not below):
        raise sheet.error(first, "the columns need different names, and designs below them")
    rows = [
        [parse(cell) if n else cell for cell, n in zip(row, numeric, strict=True)]
        for row in sheet.rows[first + header :]
    ]
    for index, row in enumerate(rows):
        if sum(numeric) > 1 and all(isinstance(value, str) for value in row):
            raise sheet.error(first + header + index, "this row has no numbers, unlike the others")
    if header:
        return [{name: value for name, value in zip(top, row, strict=True) if name} for row in rows]
    return [tuple(row) if len(row) > 1 else row[0] for row in rows]


def _ends_with_totals(sheet: Sheet, first: int) -> bool:
    """A design may be named Total too, so the row's numbers must be the columns' sums."""
    name, *totals = sheet.rows[-1]
    if name.lower() not in ("total", "totals", "grand total", "sum") or not totals:
        return False
    adds_up = []
    for column, total in enumerate(sheet.numbers(totals), 1):
        if total is not None and math.isfinite(total):
            above = sheet.numbers([row[column] for row in sheet.rows[first:-1]])
            added = sum(x for x in above if x is not None and math.isfinite(x))
            adds_up.append(math.isclose(total, added, rel_tol=1e-3))
    if adds_up and any(adds_up) == all(adds_up):
        return adds_up[0]
    raise sheet.error(-1, "this row may be a design or a row of totals: rename it, or delete it")


def _value(sheet: Sheet, cell: str) -> Any:
    number = sheet.number(cell)
    if number is None or math.isnan(number) or re.match(r"0\d", cell):  # 007 is a name
        return cell
    if re.fullmatch(r"[+-]?\d+", cell):
        return int(cell)
    return number
