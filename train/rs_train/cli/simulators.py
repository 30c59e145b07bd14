"""For `rs-gym select`: a file of designs, and a function or a command to simulate them with."""

import importlib
import math
import re
import runpy
import shlex
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from rs_gym.sheets import Sheet, first_table_row, read_sheet

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


def read_designs(path: Path, header: bool | None = None) -> list[Any]:
    """A design for each row: a dict if the columns have names; else a tuple, or one bare value."""
    sheet = read_sheet(path)
    first = first_table_row(sheet)
    if len(sheet.rows) > first + 2 and sheet.rows[-1][0].lower() in ("total", "grand total"):
        sheet.rows.pop()
    top, below = sheet.rows[first], sheet.rows[first + 1 :]
    numeric = [
        2 * sum(_value(sheet, row[c], True) != row[c] for row in below) >= len(below)
        for c in range(len(top))
    ]
    if header is None:
        header = bool(below) and any(
            n and sheet.number(cell) is None for n, cell in zip(numeric, top, strict=True)
        )
        if below and not any(numeric):
            raise sheet.error(
                first,
                "this row may be a header or a design; say which with --header or --no-header",
            )
    if header and (len(set(top)) < len(top) or not below):
        raise sheet.error(first, "the columns need different names, and designs below them")
    rows = [
        [_value(sheet, cell, n) for cell, n in zip(row, numeric, strict=True)]
        for row in sheet.rows[first + header :]
    ]
    for index, row in enumerate(rows):
        if sum(numeric) > 1 and all(isinstance(value, str) for value in row):
            raise sheet.error(first + header + index, "this row has no numbers, unlike the others")
    if header:
        return [{name: value for name, value in zip(top, row, strict=True) if name} for row in rows]
    return [tuple(row) if len(row) > 1 else row[0] for row in rows]


def _value(sheet: Sheet, cell: str, numeric: bool) -> Any:
    number = sheet.number(cell) if numeric else None
    if number is None or math.isnan(number) or re.match(r"0\d", cell):  # 007 is a name
        return cell
    if re.fullmatch(r"[+-]?\d+", cell):
        return int(cell)
    return number


class Function:
    """`module:name` or `file.py:name`. It is loaded by name, so workers can load it too."""

    def __init__(self, spec: str):
        self.spec = spec
        _load(spec)

    def __call__(self, design: Any, seed: int) -> Any:
        return _load(self.spec)(design, seed)


@cache
def _load(spec: str) -> Any:
    place, _, name = spec.rpartition(":")
    if not place:
        raise ValueError(f"--function must be module:name or file.py:name, got {spec!r}")
    try:
        namespace = (
            runpy.run_path(place) if place.endswith(".py") else vars(importlib.import_module(place))
        )
    except ModuleNotFoundError as error:
        raise ValueError(f"--function {spec}: {error}") from None
    if not callable(namespace.get(name)):
        raise ValueError(f"--function: {place} has no function named {name!r}")
    return namespace[name]


class Command:
    """An external program. Each field is one argument, whatever characters it holds."""

    def __init__(self, template: str, designs: list[Any]):
        self.words = shlex.split(template)
        if not self.words or shutil.which(self.words[0]) is None:
            raise ValueError(f"--command: there is no program {''.join(self.words[:1])!r}")
        known = self._fields(designs[0], 0)
        named = [name for word in self.words[1:] for name in _PLACEHOLDER.findall(word)]
        self.fills_in = any(name in known for name in named)
        if unknown := [name for name in named if name not in known and name.isidentifier()]:
            raise ValueError(f"--command: {{{unknown[0]}}} is not one of {', '.join(known)}")

    @staticmethod
    def _fields(design: Any, seed: int) -> dict[str, str]:
        if not isinstance(design, dict):
            design = dict(enumerate(design if isinstance(design, tuple) else [design]))
        if "seed" in design:
            raise ValueError("a column of designs may not be named seed: that is the replication's")
        return {**{str(name): str(value) for name, value in design.items()}, "seed": str(seed)}

    def __call__(self, design: Any, seed: int) -> Any:
        fields = self._fields(design, seed)
        program, *words = self.words
        if self.fills_in:
            words = [_PLACEHOLDER.sub(lambda m: fields.get(m[1], m[0]), word) for word in words]
        else:
            words += fields.values()
        done = subprocess.run(
            [program, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            raise RuntimeError(f"exit status {done.returncode}: {done.stderr.strip()[-500:]}")
        last_line = done.stdout.strip().rpartition("\n")[2]
        try:
            return float(last_line)
        except ValueError:
            return last_line[:200]  # reported with the design and the seed
