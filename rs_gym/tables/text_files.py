"""The cells of a text table, whatever separates them."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from bs4.dammit import UnicodeDammit

from rs_gym.tables import limits, numerals

_SEPARATORS = "\t;,| "  # the comma is also a decimal mark, so it comes after the semicolon
_MISSING = sorted({case(word) for word in numerals.MISSING for case in (str.lower, str.upper)})


class TextFile:
    def __init__(self, path: Path):
        self.name = str(path)
        text = _decode(path.read_bytes() or b"\n")
        if "\0" in text:
            raise ValueError(f"{path} holds NUL bytes, so it is not text: save it as CSV or xlsx")
        hint = re.match(r'(?i)"?sep=([^\w"\s]|\t)"?(?=[\r\n])', text)  # Excel's
        self.separator = separator = hint[1] if hint else _separator(text)
        text = text[hint.end() :] if hint else text
        if len(text) > limits.MAX_CELLS:  # before any is built, at many times its size in the file
            limits.check_cells(path, _count_cells(text, separator))
        if "#" in text or "`" in text:
            cell = "[^\r\n]" if separator == " " else f"[^\r\n{re.escape(separator)}]"
            text = re.sub(f"(?m)^(# |```){cell}*(?=\r|$)", "", text)
        self.text, self._content = text, text.encode()

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row, with the line that it ends on."""
        reader = csv.reader(self._lines(), delimiter=self.separator, skipinitialspace=True)
        try:
            for row in reader:
                yield reader.line_num, [cell.strip() for cell in row]
        except csv.Error as error:
            raise ValueError(f"{self.name}, line {reader.line_num}: {error}") from None

    def cells(self, after: int, width: int, types: dict[int, Any], comma: bool) -> pd.DataFrame:
        """The rows after a line. `types` has the columns of labels, in which None is a name."""
        # pandas would take the extra cells of a longer first row for an index.
        width = max(width, next((len(row) for line, row in self.rows() if line > after), 0))
        codes = np.frombuffer(self._content, np.uint8)
        ends = [end for end in b"\r\n" if end in self._content]
        n_lines = max((np.count_nonzero(codes == end) for end in ends), default=0)
        limits.check_cells(self.name, width * int(n_lines - after - 1))
        content = io.BytesIO(self._content)
        content.seek(sum(len(line.encode()) for line in itertools.islice(self._lines(), after)))
        missing: Any = {column: [""] if column in types else _MISSING for column in range(width)}
        try:
            cells = pd.read_csv(
                content,
                sep=r"\s+" if self.separator == " " else self.separator,
                names=range(width),
                dtype={column: kind for column, kind in types.items() if kind} or None,
                decimal="," if comma else ".",
                na_values=missing if types else _MISSING,
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            if (widest := max(len(row) for _, row in self.rows())) > width:
                return self.cells(after, widest, types, comma)
            raise ValueError(f"{self.name} is not valid CSV: {str(error).strip()}") from None
        cells.index += after + 1
        return cells

    def _lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self._content), "utf-8", newline="")


def _decode(content: bytes) -> str:
    return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def _count_cells(text: str, separator: str) -> int:
    if separator != " ":
        return text.count(separator) + max(text.count("\n"), text.count("\r"))
    # Aligned columns have many spaces between two cells.
    starts = range(0, len(text), 2**20)
    counts = itertools.accumulate(len(text[start : start + 2**20].split()) - 1 for start in starts)
    return next((count for count in counts if count > limits.MAX_CELLS), 0)


def _separator(text: str) -> str:
    """The first separator that all lines have equally often outside quotes, or else that most
    lines have. `csv.Sniffer` prefers the comma, and gives up on ragged rows."""
    starts = (
        line[0][:2000] for line in re.finditer(r"\t*\S.*", text[:1_000_000].replace("\r", "\n"))
    )
    lines = [re.sub(r'"[^"]*"', "x", line).strip(" ") for line in itertools.islice(starts, 60)]
    counts = {separator: [line.count(separator) for line in lines] for separator in _SEPARATORS}
    found = {separator: sum(map(bool, counts[separator])) for separator in _SEPARATORS}
    usual = [s for s in _SEPARATORS if found[s] > len(lines) / 2]
    regular = [s for s in usual if len(set(counts[s])) == 1 and s != " "]
    return (regular or usual or [max(",;\t", key=found.__getitem__)])[0]
