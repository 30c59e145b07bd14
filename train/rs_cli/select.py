"""`rs-gym select`."""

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
    same_simulator: Annotated[
        bool,
        Option("--same-simulator", help="Go on from the journal although the simulator differs."),
    ] = False,
    workers: Annotated[
        int | None, Option(min=1, help="Runs at once. [default: 1, or the scheduler's workers]")
    ] = None,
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
    from rs_agents.study.journal import is_version_1
    from rs_cli.delivery import deliver, keeping_samples
    from rs_cli.pools import pool_for
    from rs_cli.simulators import Command, Function
    from rs_gym.tables.designs import read_designs

    options.check_output("--out", out, [".csv"], designs, replications, journal)
    options.check_output("--plot", plot, PICTURE_SUFFIXES, designs, replications, journal)
    out, plot = (path and path.absolute() for path in (out, plot))  # a simulator may change folder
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
        # A version 1 journal's simulator must go on getting the values that it got then.
        is_old = journal is not None and is_version_1(journal)
        rows = read_designs(
            designs,
            header if table is None else None,
            designs_sheet,
            booleans=command is None and not is_old,
            grouped_ints=not is_old,
        )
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
        options.check_output("--out", out, [".csv"], *simulate.files)
        options.check_output("--plot", plot, PICTURE_SUFFIXES, *simulate.files)
        selector = Selector(
            rows,
            budget,
            seed=seed,
            stop_at=stop_at,
            journal=journal,
            same_simulator=same_simulator,
            **settings,
        )
        pool = pool_for(scheduler, workers, simulate)
        with selector, pool as executor, keeping_samples(selector):
            choice = selector.run(simulate, executor=executor, workers=workers, progress=not quiet)
            deliver(choice.table(), (out, choice.save), (plot, choice.plot))
    else:
        assert table is not None
        names = rows or table.names or range(table.values.shape[1])
        choice, advice = _advise(table, names, budget, next_runs, seed or 0, settings)
        deliver(choice.table() + advice, (out, choice.save), (plot, choice.plot))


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
