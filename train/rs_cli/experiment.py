"""`rs-gym experiment`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rs_cli import options


def experiment(
    recipe: Annotated[Path, Argument(help="A TOML file with the learners, scenarios and seeds.")],
    out: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="For models and results. [default: RECIPE without .toml]"),
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, help="Runs at once. [default: one for each core]")
    ] = None,
    scheduler: options.Scheduler = None,
    device: options.Device = "cpu",
    quiet: options.Quiet = False,
) -> None:
    """Train and compare learners over seeds and scenarios. The same command resumes."""
    from rs_cli.pools import processes
    from rs_train.experiment import read_experiment, run_experiment
    from rs_train.workers import core_count, executor_or_threads

    chosen, folder = read_experiment(recipe), out or recipe.with_suffix("")
    options.check_output("--out", folder / "results.json", [".json"])
    pool = (
        executor_or_threads(None, workers, scheduler)
        if scheduler
        else processes(workers or core_count())
    )
    with pool as executor:
        print(run_experiment(chosen, folder, executor=executor, device=device, progress=not quiet))
    print(f"The models, tables and curves are in {folder}")
