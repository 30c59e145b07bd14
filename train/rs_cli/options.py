"""Options that several commands share."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

Header = Annotated[
    bool | None,
    typer.Option("--header/--no-header", help="Whether a first row of numbers names the designs."),
]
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


def check_output(
    flag: str, path: Path | None, suffixes: Collection[str], *inputs: Path | None
) -> None:
    """Refuse an output file before the work, and not after it."""
    if path is None:
        return
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"{flag} must end in {' or '.join(suffixes)}, got {path}")
    if any(
        source and path.exists() and source.exists() and path.samefile(source) for source in inputs
    ):
        raise ValueError(f"{flag} would overwrite the input file {path}")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ValueError(f"{flag}: cannot write {path}")
