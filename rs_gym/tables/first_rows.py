"""The first rows of a file: where its table starts, and whether that has a header."""

import itertools
import re
from collections.abc import Iterable

import numpy as np

from rs_gym._support import checks
from rs_gym._support.arrays import Floats
from rs_gym.tables import headings, numerals

Rows = list[list[str]]


def take(numbered: Iterable[tuple[int, list[str]]]) -> tuple[list[int], Rows]:
    """Enough rows to judge by, and their lines."""
    lines, rows, n_cells = [], [], 0
    for line, row in numbered:
        if any(row):
            lines.append(line)
            rows.append(row)
            n_cells += len(row)
            if len(rows) == 60 or (len(rows) >= 8 and n_cells > 4000):
                break
    return lines, rows


def is_text(cell: str) -> bool:
    return numerals.number(cell, False) is None and numerals.number(cell, True) is None


def count_titles(lines: list[int], rows: Rows) -> int:
    """Titles and notes are rows that start with text, and are far emptier than the table."""
    if "[run number]" in (starts := [row[0] for row in rows]):
        return starts.index("[run number]")  # NetLogo puts a table of its own settings above this
    for index, row in enumerate(rows[:-1]):  # pairs such as "Author, Kim", and then an empty line
        apart = len(set(starts[:index])) == index > 1 and lines[index] > lines[index - 1] + 1
        if apart and row != rows[0] and row[1:] and all(map(is_text, row)):
            return index
        if any(row[2:]) or not is_text(row[0]):
            break
    filled = [len(row) - row.count("") for row in rows]
    for index, (row, following) in enumerate(itertools.pairwise(rows)):
        if filled[index] == max(filled) or not is_text(next(filter(None, row))):
            return index
        header_follows = all(is_text(cell) for cell in following if cell)
        names_the_values = max(filled) == 2 and not row[0] and following[0]
        if not header_follows and (filled[index] > 1 or names_the_values):
            return index
    return len(rows) - 1


def aligned(rows: Rows) -> Rows:
    """At one length. R writes no heading, not even an empty one, above the names of the rows."""
    top, *below = rows
    longer = all(len(row) == len(top) + 1 and row[-1] for row in below)
    if longer and 1 < len({row[0] for row in below}) == len(below) and is_text(top[0]):
        rows = [["", *top], *below]
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]


def has_header(rows: Rows, decimal_comma: bool) -> bool | None:
    """None if the first row may as well be a replication."""
    if len(rows) < 2:
        return False
    columns = list(itertools.islice(filter(any, zip(*rows, strict=True)), 20))
    known = headings.RUN, headings.ITEM, headings.DESIGN
    if any(words.fullmatch(top) and top not in rest for top, *rest in columns for words in known):
        return True
    forms = {column: set(map(_form, column[1:9])) - {"missing"} for column in columns}
    if not (numeric := [column for column in columns if forms[column] != {"text"}]):
        return True
    usual = {column: {"missing", *(forms[column] - {"text"} or ["number"])} for column in numeric}
    if odd := [column[0] for column in numeric if _form(column[0]) not in usual[column]]:
        # One mistyped number among many is an error to report, and not a header.
        mistyped = all(re.match(r"[+-]?\.?\d", cell) for cell in odd)
        return not (mistyped and len(odd) < len(numeric) / 2)
    numbers = np.array([[numerals.number(x, decimal_comma) for x in c] for c in numeric], float).T
    numbers[np.abs(numbers) > checks.MAX_MAGNITUDE] = np.nan
    labelled = columns[0] not in numeric or set(np.diff(numbers[1:, 0])) == {1}
    if labelled and not columns[0][0]:  # an empty corner, as pandas and spreadsheets leave
        return True
    numbers = numbers[:, np.isfinite(numbers[0]) & np.isfinite(numbers[1:]).any(axis=0)]
    whole = all(re.fullmatch(r"\d{0,15}", column[0]) for column in numeric)
    return _numbers_are_names(numbers[0], numbers[1:], whole)


def _form(cell: str) -> str:
    if cell.lower() in numerals.MISSING:
        return "missing"
    if cell.lower() in numerals.BOOLEANS:
        return "boolean"
    return "text" if is_text(cell) else f"number{numerals.unit(cell)}"


def _numbers_are_names(top: Floats, below: Floats, whole: bool) -> bool | None:
    if not 1 < len(set(top)) == top.size:
        return False
    steps, fractional = set(np.diff(top)), np.modf(below[np.isfinite(below)])[0] != 0
    if whole and top[0] in (0, 1) and steps == {1} and fractional.any():
        return True
    evenly_spaced = top.size > 2 and len(steps) == 1
    if whole and (evenly_spaced or (fractional.size >= 12 and fractional.mean() > 0.9)):
        return None
    least, most = np.nanmin(below, axis=0), np.nanmax(below, axis=0)
    far = (least < most) & ((top < 3 * least - 2 * most) | (top > 3 * most - 2 * least))
    return None if len(below) >= 5 and far.mean() > 0.5 else False
