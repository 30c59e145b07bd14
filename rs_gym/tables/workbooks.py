"""The cells of one sheet of an xlsx workbook."""

import re
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError

from rs_gym.tables import headings, limits, numerals

UNCOMPUTED = "#FORMULA"

_MOST_COLUMNS = 16_384
_FILLED_ROW = re.compile(rb'row r="(\d+)"[^>]*(?<!/)>')
_FORMULA = re.compile(
    rb"<(?:\w+:)?c ([^>]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*<[^>]*>)"
    rb"\s*(?:<(?:\w+:)?v\b[^>]*>([^<]*))?"
)


class Workbook:
    text = ""

    def __init__(self, path: Path, sheet: str | int | None):
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(part.file_size for part in archive.infolist()) > limits.MAX_FILE_MIB << 20:
                    raise ValueError(
                        f"{path} unpacks to more than the limit of {limits.MAX_FILE_MIB} MiB: "
                        "save it as CSV"
                    )
                title, xml = _choose(path, archive, sheet)
                recalculates = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
            self.name = f"{path}, sheet {title!r}"
            self._rows = _read(path, title, xml, recalculates)
        except (zipfile.BadZipFile, KeyError, ElementTree.ParseError, CalamineError) as error:
            raise ValueError(f"{path} is not a readable xlsx workbook: {error}") from None

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        return ((line, list(map(numerals.as_text, row))) for line, row in enumerate(self._rows, 1))

    def cells(self, after: int, width: int, types: Any, comma: bool) -> pd.DataFrame:
        lines = range(after + 1, len(self._rows) + 1)
        return pd.DataFrame(self._rows[after:], lines, range(width))


def _choose(path: Path, archive: zipfile.ZipFile, wanted: str | int | None) -> tuple[str, bytes]:
    """The title and the XML of the wanted sheet, or of the only visible one with data."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): link.attrib["Target"].removeprefix("/xl/") for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
    titles = [sheet.attrib["name"] for sheet in sheets]

    @lru_cache(1)
    def xml(place: int) -> bytes:
        link = next((v for key, v in sheets[place].items() if key.endswith("}id")), "")
        return archive.read(f"xl/{parts[link]}")

    if wanted is None:
        visible = [p for p, sheet in enumerate(sheets) if sheet.get("state") in (None, "visible")]
        found = [place for place in visible if re.search(rb"[</:](v|is|f)>", xml(place))]
        if len(found) > 1:
            raise ValueError(
                f"{path} has data on several sheets ({headings.listed(titles[p] for p in found)}): "
                f"name one with --sheet, or --designs-sheet (in Python, sheet={titles[found[0]]!r})"
            )
        if not found:
            raise ValueError(f"{path} is empty")
    else:
        by_place = [place for place in range(len(titles)) if str(place) == str(wanted)]
        by_title = headings.places(str(wanted), titles)
        if not (found := (by_place or by_title) if isinstance(wanted, int) else by_title):
            raise ValueError(f"{path} has no sheet {wanted!r}; it has {headings.listed(titles)}")
    return titles[found[0]], xml(found[0])


def _read(path: Path, title: str, xml: bytes, recalculates: bool) -> list[list[Any]]:
    _check_rectangle(path, xml)
    with path.open("rb") as file:
        sheet = CalamineWorkbook.from_filelike(file).get_sheet_by_name(
            title, load_merged_cells=True
        )
    rows: list[list[Any]] = sheet.to_python(False, preserve_errors=True, empty_as_none=True)
    if b't="e"' in xml or b"t='e'" in xml:
        rows = [[c.value if isinstance(c, CellError) else c for c in row] for row in rows]
    if uncomputed := _uncomputed(xml, recalculates):
        height, width = (max(places) + 1 for places in zip(*uncomputed, strict=True))
        width = max(width, len(rows[0]) if rows else 0)
        rows += [[] for _ in range(height - len(rows))]
        rows = [row + [None] * (width - len(row)) for row in rows]
        for row, column in uncomputed:
            rows[row][column] = UNCOMPUTED
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:  # one label for several rows
        if left == right and rows and left < len(rows[0]):
            for below in rows[top + 1 : bottom + 1]:
                below[left] = rows[top][left]
    return rows


def _check_rectangle(path: Path, xml: bytes) -> None:
    """calamine allocates all of it, however few of its cells are filled."""
    height = max(map(int, _FILLED_ROW.findall(xml)), default=0)
    if height * _MOST_COLUMNS > limits.MAX_CELLS:
        # Listing every cell is slow, and a column with fewer letters is within the limit.
        letters = 1 + sum(height * widest <= limits.MAX_CELLS for widest in (26, 702))
        found = set(re.findall(rb' r="([A-Z]{%d,})\d+"[^>]*(?<!/)>' % letters, xml))
        limits.check_cells(path, height * max(map(_column_number, found), default=1))


def _uncomputed(xml: bytes, recalculates: bool) -> list[tuple[int, int]]:
    """The formulas with no stored value, which calamine takes for empty cells. XlsxWriter stores
    0 for every formula, and asks for the workbook to be recalculated."""
    formulas = _FORMULA.findall(xml) if re.search(rb"f(?<=[<:]f)[ >/]", xml) else []
    placeholders = recalculates and all(value == b"0" for _, value in formulas)
    return [
        (int(place[2]) - 1, _column_number(place[1]) - 1)
        for attributes, value in formulas
        if placeholders or not (value.strip() or b't="str"' in attributes)
        if (place := re.search(rb'\br="([A-Z]+)(\d+)"', attributes))
    ]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
