"""Numbers as people write them: 1,234.5 or 1.234,5 or 1 234,5, and a dash for a missing one."""

import re
from contextlib import suppress
from pathlib import Path

_MISSING = {"", "na", "n/a", "nan", "#n/a", "null", "none", "-", "–", "—"}
_GROUPED = r"[+-]?[1-9]\d{0,2}(?:%s\d{3})+(?:%s\d*)?"
_COMMA_GROUPED = re.compile(_GROUPED % (",", r"\."))
_POINT_GROUPED = re.compile(_GROUPED % (r"\.", ","))
_SPACE_GROUPED = re.compile(_GROUPED % (r"[ '’\xa0\u202f]", "[.,]"))
_DECIMAL_COMMA = re.compile(r"[+-]?[\d. '’\xa0\u202f]*,\d+(?:[eE][+-]?\d+)?")


def number(cell: str, decimal_comma: bool) -> float | None:
    """A cell's value: NaN if it is missing, and None if it is text."""
    if cell.lower() in _MISSING:
        return float("nan")
    cell = cell.replace("−", "-")
    if _SPACE_GROUPED.fullmatch(cell):
        cell = re.sub(r"[^\d.,+-]", "", cell)
    if decimal_comma:
        if "." in cell and not _POINT_GROUPED.fullmatch(cell):
            return None
        cell = cell.replace(".", "").replace(",", ".")
    elif _COMMA_GROUPED.fullmatch(cell):
        cell = cell.replace(",", "")
    try:
        return None if "_" in cell else float(cell)
    except ValueError:
        return None


def numbers(cells: list[str], decimal_comma: bool) -> list[float | None]:
    """`number` of each, and far quicker where all are plain numbers."""
    text = "".join(cells)
    if "_" not in text and not (decimal_comma and "." in text):
        plain = (c.replace(",", ".") for c in cells) if decimal_comma else cells
        with suppress(ValueError):
            return [float(cell or "nan") for cell in plain]
    return [number(cell, decimal_comma) for cell in cells]


def has_decimal_commas(path: Path, rows: list[list[str]]) -> bool:
    grouped = None
    for row in rows:
        for cell in filter(_DECIMAL_COMMA.fullmatch, row) if "," in "".join(row) else ():
            if not _COMMA_GROUPED.fullmatch(cell):
                return True
            grouped = grouped or cell
    if grouped is None:
        return False
    if any(re.fullmatch(r"[+-]?[\d,]*(\.\d+|,\d{3},\d{3})", c) for row in rows for c in row):
        return False
    raise ValueError(
        f"{path}: the comma in {grouped!r} may mark decimals or thousands; save numbers with a "
        "decimal point and no thousands separator, or as xlsx"
    )
