"""The refusal of a table that has several readings, with the arguments that choose each."""

import re
import shlex
from collections import defaultdict

from rs_gym.tables import headings, kinds
from rs_gym.tables.long import once_each
from rs_gym.tables.sheets import Sheet

_FLAGS = {
    "design": "--design-column",
    "metric": "--metric",
    "replication": "--replication-column",
    "columns": "--columns",
}
_MOST_COLUMNS = 200

_Roles = dict[str, list[int]]


def ask(sheet: Sheet, doubt: str, design: list[int], metric: list[int]) -> ValueError:
    """`design` and `metric` are what is known already."""
    lines = [f"{sheet.source}: {doubt}.", f"Its columns are {headings.listed(sheet.names, 40)}."]
    if readings := _readings(sheet, design, metric):
        lines.append("Name the ones that you mean. For example, if it has")
        lines += [f"- {name}: {_arguments(sheet, roles)}" for name, roles in readings.items()]
    return ValueError("\n".join(lines))


def _readings(sheet: Sheet, design: list[int], metric: list[int]) -> dict[str, _Roles]:
    def headed(words: re.Pattern[str], columns: list[int]) -> list[int]:
        return [column for column in columns if words.fullmatch(sheet.names[column])]

    free = [c for c in range(len(sheet.names)) if c not in design + metric][:_MOST_COLUMNS]
    free = [column for column in free if kinds.varies(sheet, column)]
    free = [column for column in free if sheet.names[column] or sheet.is_text(column)]
    words = [column for column in free if sheet.is_text(column)]
    ids = [c for c in free if kinds.identifies_rows(sheet, c)] + headed(headings.ITEM, words)
    words, numeric = [c for c in words if c not in ids], [c for c in free if c not in ids + words]
    odd = {c: kinds.oddity(sheet, c, [o for o in numeric + metric if o != c]) for c in numeric}
    repeated = [c for c in words + numeric if odd.get(c, "a parameter") == "a parameter"]
    repeated = [c for c in repeated + headed(headings.DESIGN, numeric) if kinds.repeats(sheet, c)]
    if parameters := headed(headings.PARAMETER, free):  # Optuna's, beside a trial's state
        design = [column for column in design if sheet.names[column] != "state"]
    factors = sorted({*design, *(parameters or repeated)})
    is_long = metric or words or "[run number]" in sheet.names or headed(headings.OUTPUT, numeric)
    if not factors and is_long:
        factors = (words + [c for c in numeric if c not in headed(headings.OUTPUT, numeric)])[:1]
    outputs = [column for column in numeric if column not in factors and not odd[column]]

    readings: dict[str, _Roles] = {}
    unused = [c for c in range(len(sheet.names)) if c not in factors]
    series = numbered_series(sheet, [c for c in unused if not sheet.is_text(c)])
    by_row = factors and not metric and len(series or outputs) > 1 and once_each(sheet, factors)
    if by_row:
        readings["a row for each design"] = {"design": factors, "columns": series or outputs}
    if factors and metric + outputs and not (by_row and series):
        pairing = [c for c in ids if not once_each(sheet, [c]) and once_each(sheet, [*factors, c])]
        readings["a row for each run"] = {
            "design": factors,
            "metric": (metric + headed(headings.OUTPUT, outputs) + outputs)[:1],
            "replication": pairing[:1],
        }
    designs = [c for c in ids if kinds.may_be_a_design(sheet, c, numeric)]
    designs = sorted(designs + (outputs if outputs[1:] else numeric))
    if not metric and not (by_row and series) and len(designs) > 1:
        readings["a column for each design"] = {"columns": designs}
    return readings


def numbered_series(sheet: Sheet, columns: list[int]) -> list[int]:
    """The first series of replications, such as run 1, run 2, or split0_test, split1_test."""
    stems = defaultdict(list)
    for column in columns:
        if headings.A_REPLICATION.fullmatch(name := sheet.names[column]):
            stem, n_numbers = re.subn(r"\d+", "", name.casefold())
            stems[stem if n_numbers else "weekdays or months"].append(column)
    return next((series for series in stems.values() if len(series) > 1), [])


def _arguments(sheet: Sheet, roles: _Roles) -> str:
    flags, keywords = ([], []) if sheet.headed else (["--no-header"], ["header=False"])
    for role, columns in roles.items():
        if names := [sheet.names[column] for column in columns]:
            quoted = [
                '"{}"'.format(n.replace('"', '""')) if re.search('[,"]', n) else n for n in names
            ]
            flags.append(f"{_FLAGS[role]} {shlex.quote(','.join(quoted))}")
            keywords.append(f"{role}={names if names[1:] else names[0]!r}")
    return f"{' '.join(flags)}\n  (in Python, read_table(..., {', '.join(keywords)}))"
