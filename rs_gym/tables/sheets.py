"""CSV and xlsx files as rows of text cells, the way people save them."""

import csv
import io
import itertools
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rs_gym._support import checks
from rs_gym._support.arrays import Floats
from rs_gym.atomic import PathLike
from rs_gym.tables import numerals

MAX_FILE_MIB = 256
MAX_CELLS = 20_000_000

_CELLS_AT_ONCE = 1000
_SEPARATORS = ("\t", ";", "|", ",", " ")


@dataclass(frozen=True)
class Sheet:
    """A file's rows that are not empty, all of one length.

    Attributes:
        lines: The line in the file of each row, from 1.
        decimal_comma: Whether numbers are written as 1.234,5.
    """

    path: Path
    rows: list[list[str]]
    lines: list[int]
    decimal_comma: bool

    def number(self, cell: str) -> float | None:
        return numerals.number(cell, self.decimal_comma)

    def numbers(self, cells: list[str]) -> list[float | None]:
        return numerals.numbers(cells, self.decimal_comma)

    def values(self, body: list[int], columns: slice) -> Floats:
        """The numbers in these rows and columns. Text is an error."""
        values = np.empty((len(body), len(self.rows[0][columns])))
        at_once = max(_CELLS_AT_ONCE // values.shape[1], 1)
        for start in range(0, len(body), at_once):
            rows = body[start : start + at_once]
            cells = [cell for row in rows for cell in self.rows[row][columns]]
            numbers = self.numbers(cells)
            if None in numbers:
                wrong = numbers.index(None)
                raise self.error(
                    rows[wrong // values.shape[1]], f"{cells[wrong]!r} is not a number"
                )
            values[start : start + at_once] = np.array(numbers).reshape(len(rows), -1)
        return values

    def error(self, row: int, message: str) -> ValueError:
        return ValueError(f"{self.path}, line {self.lines[row]}: {message}")


def read_sheet(path: PathLike) -> Sheet:
    """Read a text table in UTF-8, or a workbook with one sheet of data."""
    path = checks.file_size(path, MAX_FILE_MIB)
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    rows, lines = [], []
    for line, row in _workbook_rows(path) if is_workbook else _text_rows(path):
        if any(cells := list(map(str.strip, row))) and not _is_comment(cells):
            rows.append(cells)
            lines.append(line)
    if not rows:
        raise ValueError(f"{path} is empty")
    width = max(map(len, rows))
    _check_size(path, width * len(rows))
    for row in rows:
        row += [""] * (width - len(row))
    used = [any(row[column] for row in rows) for column in range(width)]
    for row in () if all(used) else rows:
        row[:] = itertools.compress(row, used)
    return Sheet(path, rows, lines, not is_workbook and numerals.has_decimal_commas(path, rows))


def first_table_row(sheet: Sheet) -> int:
    """Skip titles and notes: rows that start with text and are far emptier than the table."""
    filled = [len(row) - row.count("") for row in sheet.rows]
    fullest = max(filled)
    for index, row in enumerate(sheet.rows[:-1]):
        starts_with_text = sheet.number(next(filter(None, row))) is None
        following = sheet.rows[index + 1]
        header_follows = all(sheet.number(cell) is None for cell in following if cell)
        sparse = filled[index] < fullest and (filled[index] == 1 or header_follows)
        names_the_values = filled[index] == 1 == len(row) - 1 and not row[0] and not header_follows
        if not starts_with_text or not sparse or names_the_values:
            return index
    return len(sheet.rows) - 1


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("# ", "```")) and not any(cells[1:])


def _check_size(path: Path, n_cells: int) -> None:
    if n_cells > MAX_CELLS:
        raise ValueError(f"{path} has more than the limit of {MAX_CELLS:,} cells")


def _text_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    content = path.read_bytes()
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig")
    try:
        if (hint := text.read(5))[:4].lower() == "sep=" and hint[4:]:  # Excel's
            separator = hint[4]
        else:
            text.seek(0)
            separator = _separator(text)
            text.seek(0)
        _check_size(path, _count_cells(content, separator))
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
        for row in reader:
            yield reader.line_num, row
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text: save it as CSV UTF-8, or as xlsx") from None
    except csv.Error as error:
        raise ValueError(f"{path}, line {reader.line_num}: not valid CSV ({error})") from None


def _count_cells(content: bytes, separator: str) -> int:
    """Before any is built, since each takes many times its size in the file."""
    ends = content.count(separator.encode()) + max(content.count(b"\n"), content.count(b"\r"))
    if separator != " " or ends <= MAX_CELLS:
        return ends
    # Aligned columns have many spaces between two cells.
    return sum(1 for _ in itertools.islice(re.finditer(rb"[^ \r\n]+", content), MAX_CELLS + 1))


def _separator(text: Iterable[str]) -> str:
    """The first separator that most lines have outside quotes. The comma comes late, because it is
    also a decimal mark; `csv.Sniffer` prefers it, and gives up on ragged rows."""
    lines = (re.sub(r'"[^"]*"', "", line[:10_000]).strip(" \n") for line in text)
    sample = list(itertools.islice(filter(None, itertools.islice(lines, 100_000)), 200))
    found = Counter(s for line in sample for s in _SEPARATORS if s in line)
    usual = [s for s in _SEPARATORS if found[s] > len(sample) / 2]
    return usual[0] if usual else max(",;\t", key=found.__getitem__)


def _workbook_rows(path: Path) -> list[tuple[int, list[str]]]:
    import openpyxl

    filled: dict[str, list[tuple[int, list[str]]]] = {}
    n_cells = 0
    with path.open("rb") as file:
        with _reading_workbook(path):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
        if unpacked > MAX_FILE_MIB * 2**20:
            raise ValueError(
                f"{path} unpacks to more than the limit of {MAX_FILE_MIB} MiB: save it as CSV"
            )
        with _reading_workbook(path):
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs record a wrong size
                for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
                    if (n_cells := n_cells + max(len(row), 1)) > MAX_CELLS:
                        break
                    if sheet.sheet_state == "visible" and row.count(None) < len(row):
                        cells = ["" if cell is None else str(cell) for cell in row]
                        filled.setdefault(sheet.title, []).append((line, cells))
    _check_size(path, n_cells)
    if len(filled) > 1:
        raise ValueError(f"{path} has data on several sheets ({', '.join(filled)}): keep only one")
    return next(iter(filled.values()), [])


@contextmanager
def _reading_workbook(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl passes on whatever zip and XML parsers raise
        raise ValueError(f"{path} is not a readable xlsx workbook: {error}") from None
