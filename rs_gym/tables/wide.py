"""Tables with a column for each design."""

import re
import warnings
from collections import Counter

import numpy as np

from rs_gym._support.arrays import Floats
from rs_gym.tables import headings
from rs_gym.tables.sheets import Sheet
from rs_gym.tables.summaries import agreement, is_unlabelled_total, summaries
from rs_gym.tables.table import Table

_NUMBERED = re.compile(r"(\D*\d[\d\W]*)?")


def drop_summary_rows(sheet: Sheet, labels: list[int], columns: list[int]) -> None:
    """The columns `labels` name the rows, and `columns` hold their numbers."""
    for column in labels:
        if np.isnan(sheet.numbers[:, column]).any():
            sheet.drop(summary_rows(sheet, sheet.cells(column), sheet.numbers[:, columns]))


def read_wide(sheet: Sheet, designs: list[int]) -> Table:
    values = sheet.samples(designs)
    if is_unlabelled_total(values[-1], values[:-1]):
        sheet.left_out.append(f"{sheet.where(-1)} (the columns' sums)")
        values = values[:-1]
    if (empty := np.isnan(values).all(axis=1)).any() and not empty.all():
        values = values[~empty]
    names = [sheet.names[column] or str(column) for column in designs]
    if len(set(names)) < len(names):
        twice = Counter(names).most_common(1)[0][0]
        raise ValueError(f"{sheet.source}: two designs are named {twice!r}")
    inner_rows, inner = _inside_padding(sheet, values)
    return Table(values[inner_rows, inner], tuple(names[inner]) if sheet.headed else None)


def summary_rows(sheet: Sheet, labels: list[str], values: Floats) -> list[int]:
    """Among replications with these labels, those that are summaries."""
    words = [row for row, label in enumerate(labels) if not _NUMBERED.fullmatch(label)]
    odd = [row for row in words if not headings.STATISTIC.fullmatch(labels[row])]
    numbered = len(odd) <= (len(labels) - len(words)) / 2
    found, doubtful = summaries(labels, values, numbered=numbered)
    for row in odd if numbered else []:  # perhaps Total in another language
        if agreement(values[row], np.delete(values, words, axis=0)) == 1:
            found.append(row)
        elif row > len(labels) - len(words) - 1 and sum(map(str.isdigit, labels)):
            doubtful.append(row)
    if doubtful := [row for row in doubtful if row not in found and np.isfinite(values[row]).any()]:
        raise ValueError(
            f"{sheet.source}: {labels[doubtful[0]]!r} may be a replication or a summary: "
            "number it like the others, or delete it"
        )
    if found:
        sheet.left_out.append(f"summary rows {headings.listed(labels[row] for row in found)}")
    return found


def _inside_padding(sheet: Sheet, values: Floats) -> tuple[slice, slice]:
    """A row and a column of zeros at the edges of a table with no other zeros are an off-by-one in
    the program that wrote it. A column of zeros alone is a real design."""
    inside = {"first": (0, slice(1, None)), "last": (-1, slice(-1))}
    for row_edge, (row, rows) in inside.items():
        for column_edge, (column, columns) in inside.items():
            zero_edges = not values[row].any() and not values[:, column].any()
            if min(values.shape) > 2 and zero_edges and values[rows, columns].all():
                edges = f"the {row_edge} row and the {column_edge} column"
                sheet.left_out.append(f"{edges} (padding)")
                warnings.warn(
                    f"{sheet.source}: {edges} are all zeros; they were taken for padding and left "
                    "out, and designs are numbered without it",
                    stacklevel=2,
                )
                return rows, columns
    return slice(None), slice(None)
