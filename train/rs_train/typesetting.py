"""Tables for a page or a paper, in which users' text stays text."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

Rows = Sequence[Mapping[str, Any]]

_MARKDOWN = re.compile(r"[\\|`*~$]|&(?=[#\w])|(?<!\w)_|_(?!\w)|\](?=\()")
_LATEX = str.maketrans(
    {c: f"\\{c}" for c in "&%$#_{}"}
    | {c: f"{{{c}}}" for c in "[*"}  # they would be options of the line break before them
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "±": r"$\pm$", "≤": r"$\le$", "µ": r"$\mu$"}
)


def _lines(rows: Rows, escape: Callable[[str], str]) -> list[list[str]]:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    return [[escape(" ".join(str(cell).split())) for cell in line] for line in lines]


def markdown(rows: Rows) -> str:
    head, *body = _lines(rows, lambda text: _MARKDOWN.sub(r"\\\g<0>", text).replace("<", "&lt;"))
    return "".join(f"| {' | '.join(line)} |\n" for line in [head, ["---"] * len(head), *body])


def latex(rows: Rows) -> str:
    """A `tabular`, which needs the package booktabs."""
    head, *body = (
        " & ".join(line) + r" \\" for line in _lines(rows, lambda t: t.translate(_LATEX))
    )
    begin = rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}"
    return "\n".join(
        [begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""]
    )


TYPESETTERS = {".md": markdown, ".tex": latex}
