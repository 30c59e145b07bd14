"""Options that several commands share."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

import typer

ScenarioName = Annotated[str, typer.Option(help="A name from `rs-gym scenarios`.")]
Alternatives = Annotated[int | None, typer.Option("--n-alternatives", "-n", help="N.")]
Budget = Annotated[int | None, typer.Option(help="Samples in all, the warm-up included.")]
WarmUp = Annotated[int | None, typer.Option("--n0", help="Warm-up samples of each alternative.")]
PriorMean = Annotated[str | None, typer.Option(help="One number, or N with commas.")]
PriorVar = Annotated[str | None, typer.Option(help="One number, N with commas, or inf (flat).")]
NoiseVar = Annotated[str | None, typer.Option(help="One number, N with commas, or unknown.")]
TrueMeans = Annotated[str | None, typer.Option(help="Fixed means, with commas.")]
TruePriorVar = Annotated[str | None, typer.Option(help="The variance that means are drawn with.")]
TrueNoiseVar = Annotated[str | None, typer.Option(help="The variance that samples really have.")]
Replications = Annotated[
    Path | None, typer.Option(help="A CSV or xlsx table to draw samples from.")
]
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

_PLAIN = ("scenario", "n_alternatives", "budget", "n0")
_NUMBERS = (
    "prior_mean",
    "prior_var",
    "noise_var",
    "true_means",
    "true_prior_var",
    "true_noise_var",
)


def scenario_arguments(given: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `make_scenario` among a command's parameters."""
    arguments = {name: given[name] for name in _PLAIN if given.get(name) is not None}
    if given.get("minimize"):
        arguments["minimize"] = True
    for name in _NUMBERS:
        if (text := given.get(name)) is None:
            continue
        if name == "noise_var" and text.lower() in ("unknown", "none"):
            arguments[name] = None
        else:
            values = numbers(name, text)
            arguments[name] = values if len(values) > 1 or name == "true_means" else values[0]
    if given.get("replications") is not None:
        from rs_gym import read_table

        arguments["replications"] = read_table(given["replications"], header=given.get("header"))
    return arguments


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
