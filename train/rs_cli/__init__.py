"""The `rs-gym` command. Commands import what they need when they run, so `--help` is quick."""

import io
import os
import sys
import warnings
from typing import Annotated, Any

import typer

from rs_cli import compare, experiment, play, scenarios, select, train

app = typer.Typer(
    help="Fixed-budget ranking and selection: spend noisy samples so as to pick the best.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(compare.compare)
app.add_typer(train.app, name="train")
app.command()(experiment.experiment)
app.command()(select.select)
app.command()(play.play)
app.command()(scenarios.scenarios)


def _show_version(asked: bool) -> None:
    if asked:
        from rs_gym import __version__

        print(f"rs-gym {__version__}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def _show_warning(message: Any, *details: Any, **more: Any) -> None:
    print(f"warning: {message}", file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    sys.path.append(os.getcwd())  # so that module:Class finds a file in this folder
    warnings.showwarning = _show_warning
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a letter of a design's name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="rs-gym")
    except (ValueError, OSError, MemoryError) as error:
        cause = f"out of memory. {error}" if isinstance(error, MemoryError) else error
        print(f"error: {cause}", file=sys.stderr)
        sys.exit(2)
