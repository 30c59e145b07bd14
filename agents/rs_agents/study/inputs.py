"""A user's designs, and the samples that they already have of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from rs_agents.study.runs import ResultList, Results
from rs_gym import Table
from rs_gym._support import checks
from rs_gym._support.arrays import Ints
from rs_gym.problem import MAX_ALTERNATIVES
from rs_gym.tables.headings import comparable, listed
from rs_gym.tables.numerals import as_text
from rs_gym.tables.reading import as_table


def as_designs(designs: Any) -> Sequence[Any]:
    if isinstance(designs, str | Mapping) or not isinstance(designs, Iterable):
        raise ValueError(f"designs must be a list, got {type(designs).__name__}")
    if hasattr(designs, "columns"):  # iterating over a data frame would give its column names
        designs = designs.to_dict("records")  # type: ignore[attr-defined]
    elif not isinstance(designs, range):
        designs = list(islice(designs, MAX_ALTERNATIVES + 1))
    if not 1 <= len(designs) <= MAX_ALTERNATIVES:
        got = "more" if designs else "none"
        raise ValueError(f"there must be from 1 to {MAX_ALTERNATIVES:,} designs, got {got}")
    return designs


def earlier_results(replications: Any, designs: Sequence[Any], by_row: bool = False) -> Results:
    """In order of replication, and then of design. `by_row` numbers unpaired samples by their
    rows too, as a version 1 journal does."""
    if replications is None or isinstance(replications, Mapping):
        indices, rows, outputs = _from_mapping(replications or {}, len(designs))
        # Lists of one length are a table's columns. Of others, nobody knows what was left out.
        paired = len(set(np.bincount(indices).tolist()) - {0}) <= 1
    else:
        table = as_table(replications)
        rows, columns = np.nonzero(~np.isnan(table.values))
        indices = _design_of_each_column(table, designs)[columns]
        outputs, paired = table.values[rows, columns], table.paired
    if not paired and not by_row:  # so no two samples may have one replication number
        rows = np.lexsort((indices, rows)).argsort()
    order = np.lexsort((indices, rows))
    return Results(indices[order], rows[order], outputs[order])


def _from_mapping(samples_by_index: Mapping[Any, Any], n_designs: int) -> Results:
    results = ResultList()
    for key, samples in samples_by_index.items():
        name = "a key of replications (a design's index)"
        index = checks.whole_number(name, key, 0, n_designs - 1)
        values = checks.numbers("replications", samples)
        checks.means("replications", values, values.size)
        results.extend([index] * values.size, range(values.size), values.ravel().tolist())
    return results.since()


def _design_of_each_column(table: Table, designs: Sequence[Any]) -> Ints:
    """By parameters or by name if the table's are those of designs, and otherwise by place."""
    if table.parameters and (matched := _by_parameters(table.parameters, designs)) is not None:
        return matched
    in_place = np.arange(table.values.shape[1])
    names = [comparable(name) for name in table.names or ()]
    first_number = next((k for k in (0, 1) if set(names) == set(in_place + k)), None)
    named = None
    if len(set(names)) == len(in_place):
        named = _named_designs(names, designs, first_number)
    elif names and set(table.names or ()) <= set(labels := list(map(str, designs))):
        named = np.array([labels.index(name) for name in table.names or ()])  # s and S
    if named is None and table.parameters and len(table.parameters) > 1:
        raise ValueError(
            f"replications tells designs by {listed(table.parameters)}: give each design as a "
            "dict with these fields, or as a tuple of them"
        )
    if named is None and len(in_place) != len(designs):
        raise ValueError(f"replications has {len(in_place)} columns for {len(designs)} designs")
    if named is None:  # a long table may list numbered designs in any order
        return in_place if first_number is None else np.array(names, np.int64) - first_number
    if first_number is not None and names == sorted(names) and (named != in_place).any():
        raise ValueError(
            "the numbers that head the replications may be the designs' places or their names, "
            "which are in another order: sort the designs, or leave the table's header out"
        )
    return named


def _by_parameters(parameters: Mapping[str, Sequence[str]], designs: Sequence[Any]) -> Ints | None:
    """None unless the designs have the fields that the table's design columns name."""
    columns = [comparable(column) for column in parameters]
    places = defaultdict(list)
    for place, design in enumerate(designs):
        if isinstance(design, Mapping):
            fields = {comparable(name): value for name, value in design.items()}
        elif isinstance(design, tuple) and len(design) == len(columns) > 1:
            names = list(map(comparable, getattr(design, "_fields", ())))
            fields = dict(
                zip(names if set(names) == set(columns) else columns, design, strict=True)
            )
        else:
            return None
        if not fields.keys() >= set(columns):
            return None
        places[tuple(comparable(as_text(fields[column])) for column in columns)].append(place)
    matched = []
    for cells in zip(*parameters.values(), strict=True):
        if len(found := places[tuple(map(comparable, cells))]) != 1:
            raise ValueError(
                f"replications has runs of {cells}, which is {len(found)} of the designs"
            )
        matched += found
    return np.array(matched) if len(set(matched)) == len(matched) else None


def _named_designs(
    names: list[Any], designs: Sequence[Any], first_number: int | None
) -> Ints | None:
    stranger = None
    for way, labels in enumerate(_ways_to_name(designs)):
        places = {comparable(label): place for place, label in enumerate(labels)}
        if len(places) < len(designs):
            continue
        if all(name in places for name in names):
            return np.array([places[name] for name in names])
        moved = [name for k, name in enumerate(names) if places.get(name, k) != k]
        doubtful = any(isinstance(name, str) for name in moved)
        # Numbers that head columns are values, unless they count the columns.
        if all(isinstance(name, float) for name in [*names, *places]):
            shared = not places.keys().isdisjoint(names)
            counted = first_number == 0 or (first_number == 1 and not (way == 0 and moved))
            doubtful = not counted and (way == 0 or shared)
        if doubtful:
            stranger = next(name for name in names if name not in places)
    if stranger is not None:
        raise ValueError(
            f"replications seems to name designs, but {as_text(stranger)!r} is not one: mend the "
            "name, or leave the table's header out so that columns go by place"
        )
    return None


def _ways_to_name(designs: Sequence[Any]) -> Iterator[list[Any]]:
    """Each design as a whole; then each of its fields, those of text first."""
    yield list(designs)
    if all(isinstance(design, Mapping | tuple) for design in designs):
        fields = (d.values() if isinstance(d, Mapping) else d for d in designs)
        columns = [list(column) for column in zip(*fields, strict=False)]
        yield from sorted(columns, key=lambda column: not isinstance(column[0], str))
