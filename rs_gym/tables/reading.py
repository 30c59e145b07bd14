"""The way in. pandas is imported only when there is a file or a data frame to read."""

import os
from typing import Any

from rs_gym._support import checks
from rs_gym.tables.headings import Names
from rs_gym.tables.table import Table


def as_table(replications: Any) -> Table:
    """A table from a file, an array or a data frame."""
    if isinstance(replications, Table):
        return replications
    if isinstance(replications, str | os.PathLike) or hasattr(replications, "columns"):
        return read_table(replications)
    return Table(checks.numbers("replications", replications))


def read_table(
    source: Any,
    *,
    design: Names | None = None,
    metric: str | None = None,
    replication: Names | None = None,
    columns: Names | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
) -> Table:
    """Read replications from a CSV or xlsx file, or a data frame. Where it has more than one
    sensible reading, the error lists its columns and the arguments to add.

    Args:
        design: The column, or the columns, that say which design a row belongs to.
        metric: The column of outputs, in a table with a row for each sample.
        replication: The column, or the columns, that name a row's seed or item.
        columns: The columns of samples: one for each design, or with `design`, one for each
            replication.
        sheet: A workbook's sheet, by its name or its place from 0.
        header: Whether the first row names the columns. Without one, they are 0, 1, 2 and so on.
    """
    from rs_gym.tables import layout
    from rs_gym.tables.sources import read_sheet

    if metric is not None and columns is not None:
        raise ValueError("give metric (one column of outputs) or columns (several), not both")
    given = (design, metric, replication, columns)
    if header is not None:
        header = checks.flag("header", header)
    elif any(names is not None for names in given):
        header = True
    cells = read_sheet(source, sheet, header, labels=design)
    return layout.read(cells, *map(cells.find, given))
