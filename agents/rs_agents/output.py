"""Tables, pictures and progress bars in which users' text stays text."""

from __future__ import annotations

import csv
import io
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rs_gym._support import checks
from rs_gym.atomic import PathLike, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from tqdm import tqdm

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


def text_table(rows: Sequence[Mapping[str, str]]) -> str:
    """Aligned columns, headed by the first row's keys."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(rows[0]):
        table.add_column(Text(_printable(name)), justify="right" if index else "left")
    for row in rows:
        table.add_row(*(Text(_printable(cell)) for cell in row.values()))
    text = io.StringIO()
    Console(file=text, width=10_000, color_system=None, force_jupyter=False).print(table)
    # So that a terminal with an older code page can print it.
    is_unicode = (getattr(sys.stdout, "encoding", None) or "utf").lower().startswith("utf")
    return text.getvalue().rstrip("\n").replace("─", "─" if is_unicode else "-")


def progress_bar(
    shown: bool, items: Iterable[Any] | None, total: int, label: str, **options: Any
) -> tqdm[Any]:
    """On standard error, once the work has taken two seconds."""
    return _bar_class()(items, _printable(label), total, disable=not shown, delay=2, **options)


@cache
def _bar_class() -> type[tqdm[Any]]:
    from tqdm import tqdm

    class Bar(tqdm):
        def refresh(self, *_: Any, **__: Any) -> None:
            # tqdm's own keeps its lock if the write fails, and every other thread's bar then hangs.
            with self.get_lock():
                super().refresh(nolock=True)

    return Bar


def design_label(design: Any, most: int | None = None) -> str:
    text = (
        ", ".join(f"{k}={v}" for k, v in design.items())
        if isinstance(design, dict)
        else str(design)
    )
    return text if most is None or len(text) <= most else f"{text[: most - 1]}…"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def csv_bytes(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """CSV in which text that a spreadsheet would run as a formula is led by an apostrophe."""

    def inert(cell: Any) -> Any:
        risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if risky else cell

    text = io.StringIO()
    csv.writer(text).writerows(
        map(inert, cells) for cells in [rows[0], *(r.values() for r in rows)]
    )
    return text.getvalue().encode()


def literal(text: str) -> str:
    """Text that matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")


def save_figure(figure: Figure, path: PathLike) -> None:
    suffix = checks.one_of("the picture's ending", Path(path).suffix.lower(), PICTURE_SUFFIXES)
    picture = io.BytesIO()
    figure.savefig(picture, format=suffix[1:])
    write_atomically(path, picture.getvalue())
