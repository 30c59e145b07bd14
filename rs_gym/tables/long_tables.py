"""Tables with a row for each sample: its design, its output, and perhaps its replication."""

import math
from typing import Any

import numpy as np

from rs_gym._support.arrays import Floats
from rs_gym.tables import headings
from rs_gym.tables.sheets import MAX_CELLS, Sheet

_Designs = dict[str, dict[Any, int]]  # each one's rows in the sheet, by replication


def read_long(
    sheet: Sheet, names: list[str] | None, body: list[int], design: int
) -> tuple[Floats, tuple[str, ...]]:
    """The wide table, and its designs. Equal replication numbers share a row of it, as their random
    numbers may be common."""
    output, numbering = _other_columns(sheet, names, body, design)
    if numbering is not None:
        labels = {sheet.rows[row][numbering] for row in body}
        summaries = set(filter(headings.SUMMARY.fullmatch, labels))
        body = [row for row in body if sheet.rows[row][numbering] not in summaries]
    values = np.full(len(sheet.rows), np.nan)
    values[body] = sheet.values(body, slice(output, output + 1))[:, 0]

    designs = _without_totals(sheet, _group(sheet, body, design, numbering), values)
    keys = _replications(designs)
    paired = numbering is not None and len(keys) < sum(map(len, designs.values()))
    designs = _with_spellings_merged(sheet, designs, paired)
    if not paired:  # a running number pairs nothing
        designs = {name: dict(enumerate(rows.values())) for name, rows in designs.items()}
    places = {key: place for place, key in enumerate(_replications(designs))}
    if len(places) * len(designs) > MAX_CELLS:
        raise ValueError(f"{sheet.path}: designs x replications is over the limit of {MAX_CELLS:,}")
    table = np.full((len(places), len(designs)), np.nan)
    for column, rows in enumerate(designs.values()):
        table[[places[key] for key in rows], column] = values[list(rows.values())]
    return table, tuple(designs)


def _other_columns(
    sheet: Sheet, names: list[str] | None, body: list[int], design: int
) -> tuple[int, int | None]:
    """The column of outputs, and that of replication numbers if there is one."""
    others = [column for column in range(len(sheet.rows[0])) if column != design]
    numbering = [c for c in others if names and headings.REPLICATION.fullmatch(names[c])]
    outputs = [c for c in others if c not in numbering and (not names or names[c])]
    if len(outputs) != 1:
        raise sheet.error(
            body[0],
            "a long table has a column for the design, one for the output, and optionally one "
            f"headed 'replication' or 'seed'; found {len(outputs)} columns of outputs. A wide "
            "table has a column for each design",
        )
    return outputs[0], next(iter(numbering), None)


def _group(sheet: Sheet, body: list[int], design: int, numbering: int | None) -> _Designs:
    designs: _Designs = {}
    for row in body:
        if not (name := sheet.rows[row][design]):
            raise sheet.error(row, "the design is missing")
        rows = designs.setdefault(name, {})
        key = row if numbering is None else sheet.rows[row][numbering]
        if rows.setdefault(key, row) != row:
            raise sheet.error(row, f"design {name!r} has replication {key!r} twice")
    return designs


def _replications(designs: _Designs) -> dict[Any, None]:
    return dict.fromkeys(key for rows in designs.values() for key in rows)


def _without_totals(sheet: Sheet, designs: _Designs, values: Floats) -> _Designs:
    """A lone row named Total or Mean would otherwise be a design, and might win."""
    lone = [n for n, rows in designs.items() if len(rows) == 1 and headings.SUMMARY.fullmatch(n)]
    kept = {name: rows for name, rows in designs.items() if name not in lone}
    samples = values[[row for rows in kept.values() for row in rows.values()]] if lone else values
    samples = samples[np.isfinite(samples)]
    for name in lone:
        (row,) = designs[name].values()
        summaries = (samples.sum(), samples.mean()) if samples.size > 1 else ()
        if not any(math.isclose(values[row], summary, rel_tol=1e-3) for summary in summaries):
            raise sheet.error(
                row, f"{name!r} may be a design or a summary: rename it, or delete it"
            )
    return kept


def _with_spellings_merged(sheet: Sheet, designs: _Designs, paired: bool) -> _Designs:
    """Small and SMALL are two designs if they share a replication number, and else one."""
    merged: _Designs = {}
    first_spellings: dict[Any, str] = {}
    for name, rows in designs.items():
        first = first_spellings.setdefault(headings.comparable(name), name)
        if first != name and not paired:
            raise sheet.error(
                min(rows.values()),
                f"{first!r} and {name!r} may be one design or two: spell them alike, or rename one",
            )
        if first != name and merged[first].keys().isdisjoint(rows):
            merged[first] |= rows
        else:
            merged[name] = rows
    return merged
