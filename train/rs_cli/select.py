"""`rs-gym select`."""

import shlex
import signal
import sys
import time
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rs_cli import options


def select(
    designs: Annotated[
        Path | None, Option(help="A CSV or xlsx file with a row for each design.")
    ] = None,
    function: Annotated[
        str | None, Option(help="module:name or file.py:name, called with (design, seed).")
    ] = None,
    command: Annotated[
        str | None,
        Option(
            help="A program whose last line of output is the result. {column} and {seed} are "
            "filled in; without them, the design's fields and the seed are appended. No shell."
        ),
    ] = None,
    replications: Annotated[
        Path | None, Option(help="A CSV or xlsx table of replications so far.")
    ] = None,
    design_column: options.DesignColumn = None,
    metric: options.Metric = None,
    replication_column: options.ReplicationColumn = None,
    columns: options.Columns = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    designs_sheet: Annotated[
        str | None,
        Option(metavar="NAME", help="The sheet of --designs. [default: --sheet, with no table]"),
    ] = None,
    budget: Annotated[
        int | None, Option(help="Samples in all, those in --replications included.")
    ] = None,
    next_runs: Annotated[
        int, Option("--next", min=0, help="With only a table: runs to suggest.")
    ] = 20,
    minimize: options.Minimize = False,
    agent: Annotated[str, Option(help="An agent spec.")] = "auto",
    seed: Annotated[
        int | None, Option(help="[default: random, or the journal's; 0 for a table]")
    ] = None,
    delta: options.Delta = 0.0,
    stop_at: Annotated[float | None, Option(help="Stop once the confidence reaches this.")] = None,
    journal: Annotated[
        Path | None, Option(help="Keep each result here, and go on from it.")
    ] = None,
    workers: Annotated[int, Option(min=1, help="Runs at once.")] = 1,
    scheduler: options.Scheduler = None,
    out: Annotated[Path | None, Option(help="Write every design's results to a .csv file.")] = None,
    plot: Annotated[
        Path | None, Option(help="Draw the leaders in a .png, .svg or .pdf file.")
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Find a simulator's best design; or say which design leads a table, and what to run next."""
    from rs_agents import Selector
    from rs_agents.output import PICTURE_SUFFIXES
    from rs_cli.simulators import Command, Function
    from rs_gym.tables.designs import read_designs

    options.check_output("--out", out, [".csv"], designs, replications, journal)
    options.check_output("--plot", plot, PICTURE_SUFFIXES)
    simulating = function is not None or command is not None
    if simulating and (designs is None or budget is None or (function and command)):
        raise ValueError("give --designs, --budget, and one of --function and --command")
    if not simulating and replications is None:
        raise ValueError("give --replications; or --designs, --budget and --function or --command")
    if not simulating and (journal or stop_at or scheduler):
        raise ValueError("--journal, --stop-at and --scheduler need --function or --command")
    if replications is None:
        sheet, designs_sheet = None, designs_sheet or sheet
    table = options.read_replications(
        replications, design_column, metric, replication_column, columns, sheet, header
    )
    rows = None
    if designs is not None:
        rows = read_designs(designs, header if table is None else None, designs_sheet)
    settings: dict[str, Any] = {
        "minimize": minimize,
        "agent": agent,
        "delta": delta,
        "replications": table,
    }

    if simulating:
        assert rows is not None
        assert budget is not None
        simulate = Command(command, rows) if command else Function(str(function))
        selector = Selector(
            rows,
            budget,
            seed=seed,
            stop_at=stop_at,
            journal=journal,
            simulator=command or str(function),
            **settings,
        )
        with _pool(scheduler, workers, threads=command is not None) as executor:
            choice = _run(selector, simulate, executor, journal, quiet)
        advice = ""
    else:
        assert table is not None
        names = rows or table.names or range(table.values.shape[1])
        choice, advice = _advise(table, names, budget, next_runs, seed or 0, settings)

    print(choice.table() + advice)
    if out is not None:
        choice.save(out)
    if plot is not None:
        choice.plot(plot)


def _pool(scheduler: str | None, workers: int, threads: bool) -> Any:
    from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
    from contextlib import nullcontext
    from multiprocessing import get_context

    from rs_train.workers import dask_executor

    if scheduler is not None:
        return dask_executor(scheduler)
    if workers == 1:
        return nullcontext()
    if threads:
        return ThreadPoolExecutor(workers)
    return ProcessPoolExecutor(workers, get_context("spawn"))


def _run(selector: Any, simulate: Any, executor: Any, journal: Path | None, quiet: bool) -> Any:
    # A job scheduler's time limit then keeps the samples, as Ctrl-C does.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return selector.run(simulate, executor=executor, progress=not quiet)
    except BaseException:
        _rescue(selector, journal)
        raise
    finally:
        signal.signal(signal.SIGTERM, before)


def _rescue(selector: Any, journal: Path | None) -> None:
    if not selector.spent:
        return
    if journal is None:
        journal = Path(f"rs-gym-{time.strftime('%Y%m%d-%H%M%S')}-{selector.seed % 10_000}.journal")
        selector.save(journal)
    print(
        f"The {selector.spent} samples so far are kept. To go on, repeat the command with "
        f"--journal {shlex.quote(str(journal))}",
        file=sys.stderr,
    )


def _advise(
    table: Any, names: Any, budget: int | None, n_runs: int, seed: int, settings: dict[str, Any]
) -> tuple[Any, str]:
    from collections import Counter

    import numpy as np

    from rs_agents import Selector
    from rs_agents.output import design_label, text_table

    counts = (~np.isnan(table.values)).sum(axis=0)
    if budget is None:
        warm_up = np.maximum(counts, 2).sum() + 2 * max(len(names) - len(counts), 0)
        budget = int(max(counts.sum() + n_runs, warm_up))
    selector = Selector(names, budget, seed=seed, **settings)
    choice = selector.result()
    wanted = Counter(request.design_index for request in selector.ask(n_runs))
    if not wanted:
        return choice, ""
    rows = [
        {"design": design_label(names[i], 50), "index": str(i), "more runs": str(n)}
        for i, n in wanted.most_common()
    ]
    return (
        choice,
        f"\n\nRun next, giving every design's k-th replication the same seed:\n{text_table(rows)}",
    )
