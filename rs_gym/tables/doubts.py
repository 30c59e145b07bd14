"""Whether a table's rows are replications, and its columns samples of one output."""

import re
import warnings

from rs_gym.tables import headings, kinds
from rs_gym.tables.long import once_each
from rs_gym.tables.questions import ask, numbered_series
from rs_gym.tables.sheets import Sheet
from rs_gym.tables.summaries import summaries

_EDGE = 12  # counters, parameters and sums stand this near the sides of a wide table


def names_replications(sheet: Sheet, column: int) -> bool:
    labels = [text for text in sheet.cells(column, slice(100)) if text]
    if not sheet.names[column]:  # a data frame's index, or R's row names
        return once_each(sheet, [column]) and not all(map(headings.A_DESIGN.fullmatch, labels))
    like_runs = sum(bool(headings.A_REPLICATION.fullmatch(label)) for label in labels)
    return bool(headings.ITEM.fullmatch(sheet.names[column])) or 2 * like_runs > len(labels)


def check_no_time_steps(sheet: Sheet, named: list[int]) -> None:
    """No choice of columns would make replications of them."""
    for column, name in enumerate(sheet.names):
        steps = headings.STEP.fullmatch(name) and column not in named
        if steps and sheet.numbers[0, column] <= 1 and kinds.varies(sheet, column):
            raise ValueError(
                f"{sheet.source} has a row for each {name!r} of a run, and a run must give one "
                "output: export only the last step, or keep each run's last row or its mean"
            ) from None


def check_rows_are_replications(
    sheet: Sheet, words: list[int], numeric: list[int], told: bool
) -> None:
    """Rows with names may as well be the designs."""
    if not numeric:
        sheet.samples(words or [0])  # names a cell that is not a number
        raise ask(sheet, "no column seems to hold outputs", [], [])
    like_designs = all(headings.A_DESIGN.fullmatch(sheet.names[c]) for c in numeric[:_EDGE])
    labelled = told or like_designs or any(names_replications(sheet, c) for c in words)
    for column in words:
        if kinds.varies(sheet, column) and not labelled:
            raise ask(sheet, f"{sheet.names[column]!r} may name designs or replications", [], [])
    series = [sheet.names[column] for column in numbered_series(sheet, numeric[:_EDGE])]
    if series and not told and (words or re.match("rep|run|seed|split|fold", series[0], re.I)):
        raise ask(sheet, "its columns are headed like replications, not designs", [], [])
    if "[run number]" in sheet.names:
        raise ask(sheet, "NetLogo's columns are parameters and outputs, not designs", [], [])
    # As in a data frame that was turned on its side.
    first, *rest = [sheet.names[column] for column in sorted(words + numeric)]
    counted = len(rest) > 4 and rest in ([str(k + i) for i in range(len(rest))] for k in (0, 1))
    labels = sheet.is_text(0) or kinds.is_whole(kinds.present(sheet, 0))
    short = len(sheet.numbers) < len(rest)
    if counted and labels and short and not told and not first.isdigit():
        raise ask(sheet, f"{first!r} may name designs, with a column for each replication", [0], [])


def sample_columns(
    sheet: Sheet, numeric: list[int], design: list[int], ids: list[int]
) -> list[int]:
    """These columns less their summaries, if all look like samples of one output."""
    names = [sheet.names[column] or "?" for column in numeric]
    found, doubtful = summaries(names, sheet.numbers[:200, numeric].T, may_be_data=True)
    columns = [column for place, column in enumerate(numeric) if place not in found]
    series = numbered_series(sheet, columns) if design else []
    stacked = any(kinds.repeats(sheet, c) and kinds.varies(sheet, c) for c in ids)

    def oddity(column: int) -> str | None:
        name, others = sheet.names[column], [other for other in columns if other != column]
        by_values = None if series else kinds.oddity(sheet, column, others)
        if len(columns) > _EDGE and _stem(name) == _stem(sheet.names[columns[_EDGE]]) and name:
            # One of many that are numbered alike: only a count of the rows in front is likely.
            return by_values if by_values == "a counter" and column == 0 else None
        if headings.A_DESIGN.fullmatch(name) and len(name) > 1:
            return None
        if not name or "seed" in name.lower().split():
            return "a label of the rows" if name or column == 0 else "cells beyond the header"
        if headings.PARAMETER.fullmatch(name) or (stacked and kinds.repeats(sheet, column)):
            return by_values or "a parameter"
        if design and headings.STATISTIC.fullmatch(name):
            return "a summary, not a replication"
        if headings.OUTPUT.fullmatch(name) or (series and column not in series):
            return by_values or "an output, not a design"
        return "a summary of the others" if numeric.index(column) in doubtful else by_values

    edges = columns[:_EDGE] + columns[_EDGE:][-3:] if len(columns) > 1 else []
    for column in edges:
        if looks := oddity(column):
            raise ask(sheet, f"column {sheet.names[column]!r} looks like {looks}", design, [])
    for column in ids:
        if kinds.may_be_a_design(sheet, column, columns):
            raise ask(sheet, f"{sheet.names[column]!r} may be a design or number the rows", [], [])
    _warn_of_another_scale(sheet, edges)
    return columns


def _warn_of_another_scale(sheet: Sheet, columns: list[int]) -> None:
    """No refusal, since the values cannot tell a parameter from a design that is far off."""
    stems = [_stem(sheet.names[column]) for column in columns]
    for column, stem in zip(columns, stems, strict=True):
        name, others = sheet.names[column], [other for other in columns if other != column]
        like_a_design = stems.count(stem) > 1 or headings.A_DESIGN.fullmatch(name)
        if not like_a_design and kinds.on_another_scale(sheet, column, others):
            sheet.samples(columns)  # an error, such as 1.042 beside 974, may be the cause
            warnings.warn(
                f"{sheet.source}: {name!r} is on another scale than {sheet.listed(others)}, but "
                "all were read as samples of one output. If one is a parameter or another output, "
                "name the samples with --columns (in Python, read_table(..., columns=...))",
                stacklevel=2,
            )
            return


def _stem(name: str) -> str:
    return name.rstrip("0123456789")
