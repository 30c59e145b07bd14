"""`rs-gym compare`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rs_cli import options
from rs_cli.scenario_options import with_scenario

_POLICIES = "ea,ocba,kg,aoap,alpharank"
_PROCEDURES = "halving,dcr:kg,dcr:alpharank,screen"
_MOST_FOR_POLICIES = 300  # alternatives; a policy reads them all for each sample
_DEFAULT_WORK = 150_000_000  # episodes x budget x alternatives read
_READ_BY_PROCEDURES = 50


@with_scenario()
def compare(
    arguments: dict[str, Any],
    scenario: Annotated[
        str | None, Option(help="A name from `rs-gym scenarios`. [default: high]")
    ] = None,
    replications: Annotated[
        Path | None, Option(help="A CSV or xlsx table to draw samples from.")
    ] = None,
    design_column: options.DesignColumn = None,
    metric: options.Metric = None,
    replication_column: options.ReplicationColumn = None,
    columns: options.Columns = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    agents: Annotated[
        str | None,
        Option(
            help="Specs with commas, such as kg,rollout:aoap,sb3:ppo:FILE,module:Class. "
            f"[default: {_POLICIES}; above {_MOST_FOR_POLICIES} alternatives, {_PROCEDURES}]"
        ),
    ] = None,
    episodes: Annotated[
        int | None, Option(help="[default: 5,000; fewer for a large problem]")
    ] = None,
    seed: options.Seed = 0,
    delta: options.Delta = 0.0,
    baseline: Annotated[
        str | None, Option(help="The agent that gains are over. [default: the first]")
    ] = None,
    budgets: Annotated[
        str | None, Option(help="Also measure PCS at these budgets (with commas), or at this many.")
    ] = None,
    sample_costs: Annotated[
        str | None, Option(help="With --sample-cost, also measure at these costs (with commas).")
    ] = None,
    target_pcs: Annotated[
        float | None, Option(help="Find the budget that reaches this PCS.")
    ] = None,
    out: Annotated[Path | None, Option(help="Write a .csv, .json, .md or .tex file.")] = None,
    plot: Annotated[
        Path | None, Option(help="Draw the results in a .png, .svg or .pdf file.")
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, help="Jobs at once. [default: one for each core]")
    ] = None,
    scheduler: options.Scheduler = None,
    quiet: options.Quiet = False,
) -> None:
    """Compare agents on the same instances and noise."""
    import rs_train
    from rs_agents.output import PICTURE_SUFFIXES
    from rs_agents.specs import split_specs
    from rs_cli.delivery import deliver
    from rs_gym import make_scenario
    from rs_gym._support import checks
    from rs_train.evaluation import reports
    from rs_train.evaluation.compare import COST_FACTORS
    from rs_train.workers import executor_or_threads

    table = options.read_replications(
        replications, design_column, metric, replication_column, columns, sheet, header
    )
    world = make_scenario(**arguments, replications=table)
    n, cost = world.problem.n_alternatives, world.problem.sample_cost
    usual, read = (_PROCEDURES, _READ_BY_PROCEDURES) if n > _MOST_FOR_POLICIES else (_POLICIES, n)
    if world.problem.top > 1:
        usual = "halving,sr" if n > _MOST_FOR_POLICIES else "ea,ocbam,aoam,kg,alpharank"
    specs = split_specs(usual if agents is None else agents)
    options.check_output("--out", out, reports.SUFFIXES, replications)
    options.check_output("--plot", plot, PICTURE_SUFFIXES, replications)
    reference = 0 if baseline is None else checks.one_of("--baseline", baseline, specs)
    if episodes is None:
        episodes = min(max(_DEFAULT_WORK // (read * max(world.problem.budget, 1)), 50), 5000)
    grid: int | list[int] | None = 6 if plot and cost is None else None
    costs = None if sample_costs is None else options.numbers("sample_costs", sample_costs)
    if plot and cost is not None and costs is None:
        costs = [cost * factor for factor in COST_FACTORS]
    if budgets is not None:
        listed = [
            checks.whole_number("--budgets", b, 0) for b in options.numbers("budgets", budgets)
        ]
        grid = listed if len(listed) > 1 else listed[0]

    with executor_or_threads(None, workers, scheduler) as executor:
        comparison = rs_train.compare(
            specs,
            world,
            episodes,
            seed,
            budgets=grid,
            sample_costs=costs,
            target_pcs=target_pcs,
            delta=delta,
            executor=executor,
            progress=not quiet,
        )
    save = partial(comparison.save, baseline=reference)
    deliver(comparison.table(reference), (out, save), (plot, comparison.plot))
