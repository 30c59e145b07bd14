"""Tables whose rows name their design, and hold one of its samples or all of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rs_gym._support.arrays import Floats, Ints
from rs_gym.tables import headings, limits
from rs_gym.tables.sheets import Sheet
from rs_gym.tables.summaries import agreement, summaries
from rs_gym.tables.table import Table
from rs_gym.tables.wide import summary_rows


class RepeatedRunError(ValueError):
    """A design has two rows for one replication."""


@dataclass
class _Designs:
    """For each design, its name, its cell in each design column, and its first row."""

    names: list[str]
    parameters: dict[str, list[str]]
    rows: Ints

    def without(self, places: list[int]) -> _Designs:
        def kept(cells: list[str]) -> list[str]:
            return np.delete(np.array(cells, object), places).tolist()

        parameters = {column: kept(cells) for column, cells in self.parameters.items()}
        return _Designs(kept(self.names), parameters, np.delete(self.rows, places))


def read_long(sheet: Sheet, design: list[int], metric: int, replication: list[int]) -> Table:
    """Equal replications share a row of the table. A running number, or none, pairs nothing."""
    _drop_totals(sheet, design, metric, replication)
    columns, firsts = group(sheet, design)
    designs = _designs(sheet, design, firsts)
    runs, firsts = group(sheet, replication) if replication else (columns, columns)
    if not (paired := len(firsts) < len(runs)):
        runs = np.asarray(pd.Series(columns).groupby(columns, sort=False).cumcount())
    elif columns[firsts].any():  # the first design's replications come first, and so on
        by_design = np.argsort(columns, kind="stable")
        order = pd.unique(runs[by_design])
        runs, firsts = np.argsort(order)[runs], firsts[order]
    shape = (int(runs.max()) + 1, len(designs.names))
    limits.check_cells(f"{sheet.source}, with a column for each design,", shape[0] * shape[1])
    _check_once_each(sheet, columns * shape[0] + runs, design, replication)
    values = np.full(shape, np.nan, order="F")
    values[runs, columns] = sheet.numbers[:, metric]

    rows: Any = slice(None)
    if paired and np.isnan(sheet.numbers[firsts, replication[0]]).any():
        found = summary_rows(sheet, sheet.cells(replication[0], firsts), values)
        values, rows = np.delete(values, found, axis=0), ~np.isin(runs, found)
    sheet.samples([metric], rows)  # checks them
    return _table(sheet, *_merge_spellings(sheet, values, designs, paired), paired)


def read_rows(sheet: Sheet, design: list[int], replications: list[int]) -> Table:
    """A row for each design, and a column for each replication."""
    groups, rows = group(sheet, design)
    _check_once_each(sheet, groups, design, [])
    values = sheet.samples(replications).T
    return _table(sheet, values, _designs(sheet, design, rows), paired=True)


def group(sheet: Sheet, columns: list[int]) -> tuple[Ints, Ints]:
    """Each row's group, by its cells in these columns, and the first row of each group."""
    groups = sheet.codes(columns[0])
    for codes in map(sheet.codes, columns[1:]):
        groups = pd.factorize(groups * (codes.max() + 1) + codes)[0]
    firsts = np.full(groups.max() + 1, len(groups))
    np.minimum.at(firsts, groups, np.arange(len(groups)))
    firsts = np.sort(firsts[firsts < len(groups)])
    numbers = np.zeros(groups.max() + 1, np.int64)
    numbers[groups[firsts]] = np.arange(len(firsts))
    return numbers[groups], firsts


def once_each(sheet: Sheet, columns: list[int]) -> bool:
    """Whether no two rows agree in all these columns."""
    return len(group(sheet, columns)[1]) == len(sheet.numbers)


def _designs(sheet: Sheet, design: list[int], rows: Ints) -> _Designs:
    parameters = {sheet.names[column]: sheet.cells(column, rows) for column in design}
    names = parameters[sheet.names[design[0]]]
    if len(design) > 1:
        names = [
            ", ".join(f"{key}={cell}" for key, cell in zip(parameters, cells, strict=True) if cell)
            for cells in zip(*parameters.values(), strict=True)
        ]
    if "" in names:
        raise sheet.error(rows[names.index("")], "the design is missing")
    return _Designs(names, parameters, rows)


def _check_once_each(sheet: Sheet, keys: Ints, design: list[int], replication: list[int]) -> None:
    if np.bincount(keys).max() > 1:
        again = np.flatnonzero(pd.Index(keys).duplicated())[:1]
        run = ", ".join(sheet.cells(column, again)[0] for column in replication)
        raise RepeatedRunError(
            f"on {sheet.where(again[0])}, design {_designs(sheet, design, again).names[0]!r} has "
            + (f"replication {run!r} twice" if replication else "a second row")
        )


def _drop_totals(sheet: Sheet, design: list[int], metric: int, replication: list[int]) -> None:
    if not sheet.names[last := len(sheet.names) - 1] and last != metric:
        # An unquoted 1,200 would read as 1. JaamSim's summaries are longer too, but unnumbered.
        longer = np.flatnonzero(np.isfinite(sheet.numbers[:, last]))
        for row in longer.tolist():
            if not replication or sheet.cells(replication[0], [row]) != [""]:
                raise sheet.error(row, "this row is longer than the header")
        sheet.left_out += [f"{len(longer)} summary rows"] if longer.size else []
        sheet.drop(longer)
    numbered = replication and not sheet.is_text(replication[0])
    if numbered and (named := _named_statistics(sheet, replication[0])):
        sheet.left_out.append(f"summary rows {headings.listed(named)}")
        sheet.drop(np.concatenate(list(named.values())))
    # A lone row named Total would otherwise be a design, and might win.
    named = _named_statistics(sheet, design[0])
    lone = {label: int(rows[0]) for label, rows in named.items() if len(rows) == 1}
    for label, row in lone.items():
        outputs = sheet.numbers[:, [metric]]
        if agreement(outputs[row], np.delete(outputs, list(lone.values()), axis=0)) < 1:
            raise sheet.error(row, f"{label!r} may be a design or a summary: rename or delete it")
        sheet.left_out.append(f"summary row {label!r}")
    sheet.drop(list(lone.values()))


def _named_statistics(sheet: Sheet, column: int) -> dict[str, Ints]:
    """The rows of each label, such as Total, that names a statistic."""
    if not (labels := sheet.labels(column)):
        return {}
    named = filter(headings.STATISTIC.fullmatch, labels.texts)
    return {text: np.flatnonzero(labels.codes == labels.texts.index(text)) for text in named}


def _merge_spellings(
    sheet: Sheet, values: Floats, designs: _Designs, paired: bool
) -> tuple[Floats, _Designs]:
    """Small and SMALL are two designs if they share a replication, and else one."""
    first_spellings: dict[Any, int] = {}
    merged = []
    for place, name in enumerate(designs.names):
        if (first := first_spellings.setdefault(headings.comparable(name), place)) == place:
            continue
        if not paired:
            raise sheet.error(
                designs.rows[place],
                f"{designs.names[first]!r} and {name!r} may be one design or two: spell them "
                "alike, or rename one",
            )
        if np.isnan(values[:, [first, place]]).any(axis=1).all():
            values[:, first] = np.fmax(values[:, first], values[:, place])
            merged.append(place)
    return (
        (np.delete(values, merged, axis=1), designs.without(merged))
        if merged
        else (values, designs)
    )


def _table(sheet: Sheet, values: Floats, designs: _Designs, paired: bool) -> Table:
    if found := summaries(designs.names, values.T, may_be_data=True)[0]:
        names = headings.listed(designs.names[place] for place in found)
        sheet.left_out.append(f"{names} (a summary of the other designs)")
        values, designs = np.delete(values, found, axis=1), designs.without(found)
    if (empty := np.isnan(values).all(axis=0)).any() and not empty.all():  # as failed trials are
        found = np.flatnonzero(empty).tolist()
        sheet.left_out.append(f"{headings.listed(designs.names[k] for k in found)} (no outputs)")
        values, designs = values[:, ~empty], designs.without(found)
    return Table(values, tuple(designs.names), paired, designs.parameters)
