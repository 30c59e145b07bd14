"""Which columns hold the designs, the outputs and the replications: as the user says, or else
where the table has only one sensible reading."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rs_gym.tables import doubts, headings, kinds
from rs_gym.tables.long import RepeatedRunError, once_each, read_long, read_rows
from rs_gym.tables.questions import ask, numbered_series
from rs_gym.tables.sheets import Sheet
from rs_gym.tables.table import Table
from rs_gym.tables.wide import drop_summary_rows, read_wide

_NO_REPLICATION = re.compile(r"$|unnamed|\[?step", re.IGNORECASE)


class _Others(NamedTuple):
    """The columns that have no purpose yet, by what they hold."""

    ids: list[int]
    words: list[int]
    numeric: list[int]


def read(
    sheet: Sheet, design: list[int], metric: list[int], replication: list[int], columns: list[int]
) -> Table:
    """The arguments are the columns that the user named."""
    named = design + metric + replication + columns
    if len(set(named)) < len(named) or len(metric) > 1:
        raise ValueError(f"{sheet.source}: name one metric, and each column for one purpose only")
    free = sorted(set(range(len(sheet.names))) - set(named))
    free = [column for column in free if not _is_remark(sheet, column)]
    ids = [column for column in free if kinds.identifies_rows(sheet, column)]
    if len(ids) == len(free) and not metric + columns:  # outputs may be whole, and headed Sample
        ids = [column for column in ids if not headings.ITEM.fullmatch(sheet.names[column])]
    words = [column for column in free if column not in ids and sheet.is_text(column)]
    numeric = [column for column in free if column not in ids and column not in words]
    told = bool(design)
    if not design and not columns:
        design = _design_column(sheet, words, numeric, metric, replication + ids)
    others = _Others(*([c for c in kind if c not in design] for kind in (ids, words, numeric)))

    if design:
        try:
            return _read_by_design(sheet, design, metric, replication, columns, others, told)
        except RepeatedRunError as error:
            doubts.check_no_time_steps(sheet, design + replication)
            raise ask(sheet, str(error), design, metric) from None
    if metric:
        raise ask(sheet, "it is not clear which column names the designs", [], metric)
    if not columns:
        doubts.check_rows_are_replications(sheet, words, numeric, bool(replication))
    named_rows = [
        column for column in words if column == 0 or doubts.names_replications(sheet, column)
    ]
    drop_summary_rows(sheet, replication + ids + named_rows, columns or numeric)
    columns = columns or doubts.sample_columns(sheet, numeric, [], ids)
    table = read_wide(sheet, columns)
    return _described(sheet, table, [], "paired by row", columns + replication)


def _read_by_design(
    sheet: Sheet,
    design: list[int],
    metric: list[int],
    replication: list[int],
    columns: list[int],
    others: _Others,
    told: bool,
) -> Table:
    """`told` is whether the user named the design's columns."""
    ids, words, numeric = others
    numeric = [c for c in numeric if sheet.names[c] and kinds.present(sheet, c).size] or numeric
    if columns or (not metric and len(numeric) != 1):
        by_row = numeric and (told or numbered_series(sheet, numeric))
        if not columns and not (by_row and once_each(sheet, design)):
            raise ask(sheet, f"{len(numeric) or 'no'} columns may hold the outputs", design, [])
        columns = columns or doubts.sample_columns(sheet, numeric, design, [])
        table = read_rows(sheet, design, columns)
        return _described(sheet, table, design, "paired by column", columns)
    pools, metric = told and bool(metric), metric or numeric
    items = [column for column in words if told and headings.ITEM.fullmatch(sheet.names[column])]
    replication = replication or _replication_column(sheet, design, ids + items)
    table = read_long(sheet, design, metric[0], replication)
    if not pools and not table.paired and (factors := [c for c in words if kinds.varies(sheet, c)]):
        raise ask(sheet, f"{sheet.names[factors[0]]!r} may be part of the design", design, metric)
    used = metric + (replication if table.paired else [])
    pairing = f"paired by {sheet.listed(replication)}" if table.paired else "not paired"
    return _described(sheet, table, design, f"of {sheet.listed(metric)}, {pairing}", used)


def _is_remark(sheet: Sheet, column: int) -> bool:
    """A column of numbers that is headed Note is a design of that name."""
    if not headings.REMARKS.fullmatch(sheet.names[column]):
        return False
    return sheet.is_text(column) or not kinds.present(sheet, column).size


def _design_column(
    sheet: Sheet, words: list[int], numeric: list[int], metric: list[int], ids: list[int]
) -> list[int]:
    """The column that names each row's design, if the table has one."""

    def holds_designs(column: int) -> bool:
        """Alternative may head a design's samples, as well as the designs' numbers."""
        if column in words:
            return True
        others = [other for other in numeric + metric if other != column]
        return kinds.repeats(sheet, column) and (
            sheet.names[column].lower().startswith("design")
            or any(headings.OUTPUT.fullmatch(sheet.names[other]) for other in others)
            or any(kinds.repeats(sheet, other) for other in ids)
            or kinds.is_parameter(sheet, column, others)
        )

    headed = [c for c in sorted(words + numeric) if headings.DESIGN.fullmatch(sheet.names[c])]
    found = list(filter(holds_designs, headed)) or [
        column
        for column in words
        if not once_each(sheet, [column])
        and (kinds.varies(sheet, column) or len(numeric + metric) == len(words) == 1)
        and not (len(numeric) > 1 and doubts.names_replications(sheet, column))
    ]
    if len(found) > 1:
        raise ask(sheet, f"the designs may be in any of {sheet.listed(found)}", [], metric)
    return found


def _replication_column(sheet: Sheet, design: list[int], ids: list[int]) -> list[int]:
    """Of several, one that pairs the designs' runs; the seed, if it does."""
    ids = [column for column in ids if not _NO_REPLICATION.match(sheet.names[column])]
    if len(ids) < 2:
        return ids
    shared = [column for column in ids if not once_each(sheet, [column])]
    shared.sort(key=lambda column: "seed" not in sheet.names[column].lower())
    pairing = [c for c in shared if once_each(sheet, [*design, c])]
    if any("seed" in sheet.names[column].lower() for column in ids if column not in shared):
        return []  # every run had a seed of its own, whatever its number
    return pairing[:1] or shared


def _described(
    sheet: Sheet, table: Table, design: list[int], pairing: str, used: list[int]
) -> Table:
    counts = len(table.values) - np.count_nonzero(np.isnan(table.values), axis=0)
    each = " to ".join(f"{count:,}" for count in sorted({counts.min(), counts.max()}))
    source = f"from {sheet.listed(design)}" if design else "one to a column"
    names = f": {headings.listed(table.names, 6)}" if table.names else ""
    unused = sorted(set(range(len(sheet.names))) - {*design, *used})
    columns = [f"column{'s' * (len(unused) > 1)} {sheet.listed(unused)}"] if unused else []
    return replace(
        table,
        description=f"Read {sheet.source}.\nDesigns: {len(counts):,}, {source}{names}.\n"
        f"Replications: {each} each, {pairing}.\n"
        f"Left out: {'; '.join(columns + sheet.left_out) or 'nothing'}.",
    )
