"""Options that several commands share."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rs_gym import Table

Header = Annotated[
    bool | None,
    typer.Option("--header/--no-header", help="Whether a first row of numbers names the designs."),
]
DesignColumn = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="The table's columns that say which design a row belongs to."),
]
Metric = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of outputs.")]
ReplicationColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column that names a row's seed or item.")
]
Columns = Annotated[
    str | None,
    typer.Option(
        metavar="A,B",
        help="The columns that are designs; or with --design-column, that are replications.",
    ),
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet to read.")]
Minimize = Annotated[bool, typer.Option("--minimize", help="Smaller is better.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Delta = Annotated[float, typer.Option(help="Within this distance of the best counts as correct.")]
Quiet = Annotated[bool, typer.Option("--quiet", help="Show no progress.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")
]
Device = Annotated[str, typer.Option(help="A torch device, such as cpu or cuda.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an existing output file.")]


def numbers(name: str, text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        flag = name.replace("_", "-")
        raise ValueError(f"--{flag} must be numbers separated by commas, got {text!r}") from None


def read_replications(
    path: Path | None,
    design: str | None,
    metric: str | None,
    replication: str | None,
    columns: str | None,
    sheet: str | None,
    header: bool | None,
) -> Table | None:
    """Read the table that these flags describe, and say how it was read."""
    from rs_gym import read_table

    roles = {"design": design, "metric": metric, "replication": replication, "columns": columns}
    if path is None:
        if any(roles.values()) or sheet:
            raise ValueError(
                "--design-column, --metric, --replication-column, --columns and --sheet describe "
                "a table: give it with --replications"
            )
        return None
    table = read_table(path, sheet=sheet, header=header, **roles)
    encoding = sys.stdout.encoding or "utf-8"  # a name that the terminal lacks must stop no study
    print(table.description.encode(encoding, "backslashreplace").decode(encoding), end="\n\n")
    return table


def check_output(
    flag: str, path: Path | None, suffixes: Collection[str], *inputs: Path | None
) -> None:
    """Refuse an output file before the work, and not after it."""
    from rs_gym.atomic import check_not_journal

    if path is None:
        return
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"{flag} must end in {' or '.join(suffixes)}, got {path}")
    for source in filter(None, inputs):
        both_exist = path.exists() and source.exists()
        if path.resolve() == source.resolve() or (both_exist and path.samefile(source)):
            raise ValueError(f"{flag} would overwrite {source}, which this command reads")
    check_not_journal(path)
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ValueError(f"{flag}: cannot write {path}")
