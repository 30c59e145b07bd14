"""Numbers as people write them: 1,234.5 or 1.234,5 or $12 or 85%, and a dash for a missing one."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from rs_gym._support.arrays import Floats

MISSING = {"", "na", "n/a", "nan", "#n/a", "<na>", "null", "none", "-", "–", "—"}
BOOLEANS = {"true": True, "false": False}

_UNIT = re.compile(r"\s*([%$€£¥₹])\s*")
_GROUPED = r"[+-]?[1-9]\d{0,2}(?:%s\d{3})+(?:%s\d*)?"
_COMMA_GROUPED = re.compile(_GROUPED % (",", r"\."))
_POINT_GROUPED = re.compile(_GROUPED % (r"\.", ","))
_SPACE_GROUPED = re.compile(_GROUPED % (r"[ '’\xa0\u202f]", "[.,]"))
_NUMERAL = re.compile(r"[+−-]?[\d.,][\d.,'’\s]*([eE][+−-]?\d+)?|[+-]?inf(inity)?", re.IGNORECASE)
# A number whose point cannot mark thousands.
_SURE_POINT = re.compile(r"(?<![\w.])(?:\d*\.(?:\d{1,2}|\d{4,})|(?:0|\d{4,})?\.\d+)(?![\d.])")


def as_text(cell: Any) -> str:
    """A cell of a workbook or a data frame, as a text file would hold it."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float | np.floating):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    return "" if cell is None else str(cell)


def unit(cell: str) -> str:
    return match[1] if (match := _UNIT.search(cell)) else ""


def number(cell: str, decimal_comma: bool) -> float | None:
    """A cell's value: NaN if it is missing, and None if it is text."""
    if (word := cell.lower()) in MISSING or word in BOOLEANS:
        return float(BOOLEANS.get(word, math.nan))
    if word[0].isalpha() and word not in ("inf", "infinity"):
        return None
    if (mark := unit(cell)) and re.search(rf"\d\s*[{mark}]\s*\d", cell):
        return None
    if not _NUMERAL.fullmatch(cell := _UNIT.sub("", cell, 1).replace("．", ".")):
        return None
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
        return float(cell) / (100 if mark == "%" else 1)
    except ValueError:
        return None


def has_decimal_commas(cells: Iterable[str]) -> bool:
    """Whether some cells are numbers only with a decimal comma, and none only with a point."""
    marked = [cell for cell in cells if "," in cell or "." in cell]
    if not any("," in cell or cell.count(".") > 1 for cell in marked):
        return False
    readable = {(number(c, True) is not None, number(c, False) is not None) for c in marked}
    return (True, False) in readable and (False, True) not in readable


def doubt(samples: Floats, typed: list[str], text: str, decimal_comma: bool) -> str | None:
    """Why these samples may not be what their writer meant, if so.

    Args:
        typed: The samples that were not plain numbers.
        text: The file's text, if it is a text file.
    """
    units = {unit(cell): cell for cell in typed if unit(cell)}
    if len(units) > 1:
        return f"the samples are in different units: {' and '.join(map(repr, units.values()))}"
    if "%" in units and np.count_nonzero(np.nan_to_num(samples)) > sum("%" in c for c in typed):
        return f"only some samples are percentages, such as {units['%']!r}"
    if decimal_comma:
        return None
    advice = "may mark decimals or thousands; save numbers with no thousands separator, or as xlsx"
    grouped = next((cell for cell in typed if "," in cell), None)
    if grouped and not (np.abs(np.modf(samples)[0]) > 0).any():
        sure = any(re.search(r"[.$£]|,\d+,", cell) for cell in typed) or _SURE_POINT.search(text)
        return None if sure else f"the comma in {grouped!r} {advice}"
    # 1.042 beside 974. Where commas separate the cells, 1.042 beside 2 is no cause for doubt.
    if "." in text and not _SURE_POINT.search(text, 0, 300_000):
        sizes = np.abs(samples[np.isfinite(samples)])
        whole, dotted = sizes[sizes == np.rint(sizes)], sizes[sizes != np.rint(sizes)]
        large = whole[whole >= (100 if "," in text else 10)]
        bare = large.size and f"{large[0]:.0f}.000" not in text
        if bare and dotted.size and not _SURE_POINT.search(text):
            return f"the point in '{dotted[0]:.3f}' {advice}"
    return None
