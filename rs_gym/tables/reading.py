"""Tables of replications: rows are replications and columns are designs."""

import os
import re
import warnings
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rs_gym._support import checks
from rs_gym._support.arrays import Floats
from rs_gym.atomic import PathLike
from rs_gym.tables import headings
from rs_gym.tables.long_tables import read_long
from rs_gym.tables.sheets import Sheet, first_table_row, read_sheet


@dataclass(frozen=True, eq=False)
class Table:
    """Replications, with NaN for a missing one, and the designs' names if they have any."""

    values: Floats
    names: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        values = self.values
        if values.ndim != 2 or values.size == 0:
            raise ValueError(
                "replications must be a table with a row for each replication and a column for "
                f"each design; got shape {values.shape}"
            )
        if (np.abs(values) > checks.MAX_MAGNITUDE).any():
            row, column = np.argwhere(np.abs(values) > checks.MAX_MAGNITUDE)[0]
            raise ValueError(
                f"replications must be finite (within ±{checks.MAX_MAGNITUDE:g}); replication "
                f"{row} of design {self._name(column)} is {values[row, column]}"
            )
        if (empty := np.isnan(values).all(axis=0)).any():
            raise ValueError(f"design {self._name(empty.argmax())} has no replications")

    def _name(self, column: Any) -> str:
        return repr(self.names[column]) if self.names else str(column)


def as_table(replications: Any) -> Table:
    """A table from a file, an array or a data frame."""
    if isinstance(replications, Table):
        return replications
    if isinstance(replications, str | os.PathLike):
        return read_table(replications)
    names = tuple(map(str, getattr(replications, "columns", ()))) or None
    return Table(checks.numbers("replications", replications), names)


def read_table(path: PathLike, *, header: bool | None = None) -> Table:
    """Read replications from a CSV or xlsx file, wide or long.

    Args:
        header: Whether the first row names the designs. It is needed only if names are numbers.
    """
    sheet = read_sheet(path)
    first = first_table_row(sheet)
    if remarks := _remark_columns(sheet, first):
        kept = [c for c in range(len(sheet.rows[0])) if c not in remarks] or [0]
        sheet = replace(sheet, rows=[[row[c] for c in kept] for row in sheet.rows])
    has_header = _looks_like_header(sheet, first) if header is None else header
    names = sheet.rows[first] if has_header else None
    body = [
        row
        for row in range(first + has_header, len(sheet.rows))
        if sheet.rows[row] != names or not any(sheet.number(cell) is None for cell in names)
    ]
    if not body:
        raise ValueError(f"{sheet.path} has no rows of numbers")
    design_column = _design_column(sheet, names, body)
    if design_column is not None:
        return Table(*read_long(sheet, names, body, design_column))
    return _read_wide(sheet, names, body)


def _remark_columns(sheet: Sheet, first: int) -> set[int]:
    """Columns headed as remarks. One that holds only numbers is a design of that name."""
    return {
        column
        for column, name in enumerate(sheet.rows[first])
        if headings.REMARKS.fullmatch(name)
        and not _holds_samples(sheet.numbers([row[column] for row in sheet.rows[first + 1 :]]))
    }


def _holds_samples(numbers: list[Any]) -> bool:
    return None not in numbers and not np.isnan(numbers).all()


def _looks_like_header(sheet: Sheet, first: int) -> bool:
    top, *below = map(sheet.numbers, sheet.rows[first : first + 51])
    numeric = [c for c in range(len(top)) if any(row[c] is not None for row in below)]
    if texts := [c for c in numeric if top[c] is None]:
        # One mistyped number among many is an error to report, and not a header.
        mistyped = all(re.match(r"[+-]?\.?\d", sheet.rows[first][c]) for c in texts)
        return not (mistyped and len(texts) < len(numeric) / 2)

    if not all(re.fullmatch(r"\d{0,15}", cell) for cell in sheet.rows[first]):
        return False
    labels = np.array(top[1:] if not sheet.rows[first][0] else top, dtype=float)
    rest = np.array(below, dtype=float)
    fractional = rest[np.isfinite(rest)] % 1 > 0
    if _counts_up(labels, 2) and fractional.any():
        return True
    distinct = len(set(labels.tolist())) == labels.size > 1
    if _counts_up(labels, 3) or (distinct and fractional.size >= 12 and fractional.mean() > 0.9):
        raise sheet.error(
            first,
            "this row may name the designs or be a replication; say which with --header or "
            "--no-header (in Python, read_table(path, header=...))",
        )
    return False


def _counts_up(numbers: Floats, fewest: int) -> bool:
    starts = numbers - np.arange(numbers.size)
    return numbers.size >= fewest and bool((starts == 0).all() or (starts == 1).all())


def _design_column(sheet: Sheet, names: list[str] | None, body: list[int]) -> int | None:
    """In a long table, the column that says which design a row belongs to."""
    for column in range(len(sheet.rows[0])):
        if names and headings.DESIGN.fullmatch(names[column]):
            return column
    for column in range(len(sheet.rows[0])):
        if sheet.number(sheet.rows[body[0]][column]) is not None:
            continue
        cells = [sheet.rows[row][column] for row in body]
        if len(set(cells)) < len(cells) and all(sheet.number(cell) is None for cell in set(cells)):
            return column
    return None


def _read_wide(sheet: Sheet, names: list[str] | None, body: list[int]) -> Table:
    columns = list(range(len(sheet.rows[0])))
    labels = [sheet.rows[row][0] for row in body]
    labelled = len(labels) > 1 and all(sheet.number(label) is None for label in labels)
    if len(columns) > 1 and (
        labelled or (names and (not names[0] or headings.REPLICATION.fullmatch(names[0])))
    ):
        body = [row for row in body if not headings.SUMMARY.fullmatch(sheet.rows[row][0])]
        if not body:
            raise ValueError(f"{sheet.path} has only summaries, and no replications")
        if labelled and not all(
            re.match(r"rep|run|seed|trial|r\d", x, re.I) or headings.SUMMARY.fullmatch(x)
            for x in labels
        ):
            raise sheet.error(
                body[0], f"{labels[0]!r} seems to name a design: put each design in a column"
            )
        columns = columns[1:]
    values = sheet.values(body, slice(columns[0], None))
    if not (empty := np.isnan(values).all(axis=1)).all():
        values = values[~empty]
    if columns[0] == 0 and _counts_up(values[:, 0], 5):
        raise sheet.error(
            body[0], "the first column counts the rows: head it 'replication', or delete it"
        )
    kept = None if names is None else [names[column] or str(column) for column in columns]
    if kept and len(set(kept)) < len(kept):
        twice = Counter(kept).most_common(1)[0][0]
        raise ValueError(f"{sheet.path}: two designs are named {twice!r}")
    rows, designs = _inside_padding(sheet, values)
    return Table(values[rows, designs], (kept and tuple(kept[designs])) or None)


def _inside_padding(sheet: Sheet, values: Floats) -> tuple[slice, slice]:
    """A row and a column of zeros at the edges of a table with no other zeros are an off-by-one in
    the program that wrote it. A column of zeros alone is a real design."""
    inside = {"first": (0, slice(1, None)), "last": (-1, slice(-1))}
    for row_edge, (row, rows) in inside.items():
        for column_edge, (column, columns) in inside.items():
            zero_edges = not values[row].any() and not values[:, column].any()
            if min(values.shape) > 2 and zero_edges and values[rows, columns].all():
                warnings.warn(
                    f"{sheet.path}: the {row_edge} row and the {column_edge} column are all zeros; "
                    "they were taken for padding and left out, and designs are numbered without it",
                    stacklevel=2,
                )
                return rows, columns
    return slice(None), slice(None)
