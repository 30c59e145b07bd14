"""A table's cells under its headings, before anything is known of what they mean."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rs_gym._support.arrays import Floats, Ints
from rs_gym.tables import headings, numerals
from rs_gym.tables.workbooks import UNCOMPUTED


class Labels(NamedTuple):
    """A column as its different cells, and the place among them of each row's."""

    codes: Ints
    texts: list[str]
    values: Floats
    is_text: NDArray[np.bool_]


class Sheet:
    """The rows that are not empty, and the columns that have a heading or a cell.

    Args:
        cells: With the rows' lines as its index. Columns that pandas read as numbers are "plain".
        text: The file's text, if it is a text file.

    Attributes:
        names: The headings; with no header, the columns' places.
        numbers: Of shape (rows, columns), with NaN where a cell is missing or is text.
        left_out: What has been set aside so far, in words.
    """

    def __init__(
        self,
        source: str,
        names: list[str] | None,
        cells: pd.DataFrame,
        decimal_comma: bool,
        text: str = "",
        row_word: str = "line",
    ):
        self.source, self.headed, self.decimal_comma = source, names is not None, decimal_comma
        self._text, self._row_word, self._cells = text, row_word, cells
        self.left_out: list[str] = []
        plain = np.array([isinstance(t, np.dtype) and t.kind in "fiub" for t in cells.dtypes], bool)
        labels = {c: _labels(cells[c], decimal_comma) for c in np.flatnonzero(~plain).tolist()}
        numbers = np.empty(cells.shape, order="F") if labels else cells.to_numpy(float)
        numbers = np.require(numbers, requirements="W")  # and not a view of the user's frame
        if labels:
            numbers[:, plain] = cells.loc[:, plain].to_numpy(float)
        filled = ~np.isnan(numbers)
        for column, (codes, texts, values, _) in labels.items():
            numbers[:, column], filled[:, column] = values[codes], codes != texts.index("")

        names = (names or []) + [""] * (cells.shape[1] - len(names or []))
        self._kept = np.flatnonzero(filled.any(axis=0) | np.array(names, object).astype(bool))
        kept = self._kept.tolist()
        self._labels = {place: labels[c] for place, c in enumerate(kept) if c in labels}
        self._rows = np.arange(len(cells))
        self.names = [names[c] for c in kept] if self.headed else list(map(str, range(len(kept))))
        self.numbers: Floats = numbers[:, _run(kept)]
        self.drop(~filled.any(axis=1) | self._repeats_header(), "has no rows of numbers")

    def drop(self, rows: Any, otherwise: str = "has only summaries, and no replications") -> None:
        kept = np.ones(len(self._rows), bool)
        kept[rows] = False
        if not kept.any():
            raise ValueError(f"{self.source} {otherwise}")
        if not kept.all():
            self._rows, self.numbers = self._rows[kept], self.numbers[kept]
            self._labels = {c: x._replace(codes=x.codes[kept]) for c, x in self._labels.items()}

    def find(self, given: headings.Names | None) -> list[int]:
        """The columns that a user named."""
        found = []
        for name in headings.split(given, self.names):
            if len(places := headings.places(name, self.names)) != 1:
                raise ValueError(
                    f"{self.source} has {len(places) or 'no'} columns named {name!r}; its columns "
                    f"are {headings.listed(self.names, 40)}"
                )
            found += places
        return list(dict.fromkeys(found))

    def labels(self, column: int) -> Labels | None:
        """None for a plain column."""
        return self._labels.get(column)

    def codes(self, column: int) -> Ints:
        """Equal numbers for equal cells, without the cost of spelling them."""
        labels = self.labels(column)
        return labels.codes if labels else pd.factorize(self._plain(column))[0] + 1

    def cells(self, column: int, rows: Any = slice(None)) -> list[str]:
        if labels := self.labels(column):
            return list(map(labels.texts.__getitem__, labels.codes[rows].tolist()))
        return list(map(numerals.as_text, self._plain(column)[rows].tolist()))

    def is_text(self, column: int) -> bool:
        """Whether most of a column's cells are words, other than #DIV/0! or a lone Total."""
        if not (labels := self.labels(column)):
            return False
        counts = np.bincount(labels.codes, minlength=len(labels.texts))
        words = labels.is_text & [text[:1] != "#" or not text.isupper() for text in labels.texts]
        if all(map(headings.STATISTIC.fullmatch, itertools.compress(labels.texts, words))):
            words &= counts > 1
        return bool(counts[words].sum() > counts[~np.isnan(labels.values)].sum())

    def samples(self, columns: Sequence[int], rows: Any = slice(None)) -> Floats:
        """The numbers in these columns and rows. Text is an error."""
        typed: list[str] = []
        for column in columns:
            if labels := self.labels(column):
                wrong = np.arange(len(self._rows))[rows][labels.is_text[labels.codes[rows]]]
                if wrong.size:
                    raise self._not_a_number(wrong[0], column)
                typed += self.cells(column, rows)
        samples = self.numbers[rows][:, _run(columns)]
        if doubt := numerals.doubt(samples, typed, self._text, self.decimal_comma):
            raise ValueError(f"{self.source}: {doubt}")
        return samples

    def listed(self, columns: Sequence[int]) -> str:
        """A column with no heading goes by its place, from 0."""
        return headings.listed(self.names[column] or column for column in columns)

    def where(self, row: int) -> str:
        return f"{self._row_word} {self._cells.index[self._rows[row]]}"

    def error(self, row: int, message: str) -> ValueError:
        return ValueError(f"{self.source}, {self.where(row)}: {message}")

    def _plain(self, column: int) -> Any:
        """In its own type, since a float does not hold a large seed."""
        values = self._cells[self._kept[column]].to_numpy()
        return values if len(values) == len(self._rows) else values[self._rows]

    def _repeats_header(self) -> Any:
        """The rows that do, as when files are joined end to end."""
        repeats = self.headed and bool(self._labels)
        for column, name in enumerate(self.names):
            if labels := self.labels(column):
                repeats &= name in labels.texts and labels.codes == labels.texts.index(name)
            elif numerals.number(name, self.decimal_comma) is None:
                return False
        return repeats

    def _not_a_number(self, row: int, column: int) -> ValueError:
        (cell,) = self.cells(column, [row])
        cause = "a formula has no stored value: open and save the workbook in a spreadsheet program"
        cause = cause if cell == UNCOMPUTED else f"{cell!r} is not a number"
        return self.error(row, f"{cause} (column {self.names[column]!r})")


def _labels(cells: pd.Series, decimal_comma: bool) -> Labels:
    try:
        codes, uniques = pd.factorize(cells)
    except TypeError:  # lists or dicts, such as scikit-learn's `params`
        codes, uniques = pd.factorize(cells.map(str))
    # A missing cell has the code -1, and so the last text.
    texts = [*map(numerals.as_text, uniques.tolist()), ""]
    if len(different := list(dict.fromkeys(texts))) < len(texts):
        codes = pd.factorize(np.array(texts, object))[0][codes]
    values = [numerals.number(text, decimal_comma) for text in different]
    codes = np.where(codes < 0, len(different) - 1, codes)
    return Labels(codes, different, np.array(values, float), np.array([v is None for v in values]))


def _run(columns: Sequence[int]) -> Any:
    """Neighbouring columns as a slice, which copies nothing."""
    neighbours = range(columns[0], columns[0] + len(columns)) if columns else range(0)
    return slice(neighbours.start, neighbours.stop) if list(columns) == [*neighbours] else columns
