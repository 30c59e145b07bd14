"""From a text file, a workbook or a data frame to a `Sheet`."""

import re
from typing import Any

import pandas as pd

from rs_gym._support import checks
from rs_gym.tables import first_rows, headings, limits, numerals
from rs_gym.tables.sheets import Sheet
from rs_gym.tables.text_files import TextFile
from rs_gym.tables.workbooks import Workbook


def read_sheet(
    source: Any,
    sheet: str | int | None,
    header: bool | None,
    labels: headings.Names | None = None,
    all_text: bool = False,
) -> Sheet:
    """The table in a source. The columns `labels` keep their spelling: 3.10 is not 3.1."""
    path = None if hasattr(source, "columns") else checks.path("a table", source)
    is_workbook = path is not None and path.suffix.lower() in (".xlsx", ".xlsm")
    if sheet is not None and not is_workbook:
        raise ValueError(f"{path or 'a data frame'} has no sheets: only an xlsx workbook does")
    if path is None:
        return _from_frame(source)
    checks.file_size(path, limits.MAX_FILE_MIB)
    file = Workbook(path, sheet) if is_workbook else TextFile(path)
    lines, rows = first_rows.take(file.rows())
    if not rows:
        raise ValueError(f"{file.name} is empty")
    n_titles = first_rows.count_titles(lines, rows)
    line, rows = lines[n_titles], first_rows.aligned(rows[n_titles:])
    top, width = rows[0], len(rows[0])

    sample = [cell for row in rows[bool(header) :] for cell in row[:100]]
    if isinstance(file, TextFile) and file.separator != ",":  # whole numbers may come first
        start = max(file.text.find(",") - 50, 0)
        sample += re.findall(r"[\s;|](-?\d+,\d+)(?=[\s;|])", file.text[start : start + 2000])
    comma = numerals.has_decimal_commas(sample)
    if header is None and (header := first_rows.has_header(rows, comma)) is None:
        raise ValueError(
            f"{file.name}, line {line}: this row may name the designs or be a replication; say "
            "which with --header or --no-header (in Python, read_table(path, header=...))"
        )
    names = [top[0].removeprefix("# "), *top[1:]] if header else None  # numpy.savetxt's mark
    types = dict.fromkeys(range(width), "object") if all_text else _label_types(rows, labels)
    after = line if header else [0, *lines][n_titles]
    found = Sheet(file.name, names, file.cells(after, width, types, comma), comma, file.text)
    found.left_out += [f"what stands above line {line}"] if n_titles else []
    return found


def _label_types(rows: first_rows.Rows, labels: headings.Names | None) -> dict[int, Any]:
    """For each column of labels, the quickest type in which pandas keeps their spelling."""
    wanted = {headings.comparable(name) for name in headings.split(labels, rows[0])}
    types: dict[int, Any] = {}
    for column, (name, cell) in enumerate(zip(rows[0], rows[:2][-1], strict=True)):
        if cell[:1].isalpha() and first_rows.is_text(cell):
            types[column] = "category"
        elif headings.DESIGN.fullmatch(name) or (wanted and headings.comparable(name) in wanted):
            whole = all(re.fullmatch(r"0|[1-9]\d*", row[column]) for row in rows[1:])
            types[column] = None if whole else "object"
        elif cell.lower() in ("none", "na") and any(
            first_rows.is_text(r[column]) for r in rows[2:]
        ):
            types[column] = "object"
    return types


def _from_frame(frame: Any) -> Sheet:
    if not isinstance(frame, pd.DataFrame):
        frame = pd.DataFrame({name: list(frame[name]) for name in frame.columns})
    limits.check_cells("the data frame", frame.size)
    while frame.columns.nlevels > 1 and frame.columns.get_level_values(0).nunique() == 1:
        frame = frame.droplevel(0, axis=1)  # in a file, it is a title
    names = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name).strip()
        for name in frame.columns
    ]
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        names = [numerals.as_text(name) for name in frame.index.names] + names
        frame = frame.reset_index(allow_duplicates=True)
    cells = frame.set_axis(range(len(names)), axis=1).reset_index(drop=True)
    typed = cells.head(60).select_dtypes(exclude="number").to_numpy().flat
    comma = numerals.has_decimal_commas(cell for cell in typed if isinstance(cell, str))
    return Sheet("the data frame", names, cells, comma, row_word="row")
