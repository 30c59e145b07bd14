"""`rs-gym train`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from rs_train.cli import options

app = typer.Typer(help="Train an agent.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def alpharank(
    scenario: Annotated[
        str | None, Option(help="A name from `rs-gym scenarios`. [default: high]")
    ] = None,
    recipe: Annotated[Path | None, Option(help="A TOML recipe, in place of a scenario.")] = None,
    n_alternatives: options.Alternatives = None,
    budget: options.Budget = None,
    n0: options.WarmUp = None,
    prior_mean: options.PriorMean = None,
    prior_var: options.PriorVar = None,
    noise_var: options.NoiseVar = None,
    true_prior_var: options.TruePriorVar = None,
    true_noise_var: options.TrueNoiseVar = None,
    network: Annotated[str | None, Option(help="shared or paper. [default: shared]")] = None,
    start_from: Annotated[str | None, Option(help="shipped, or a file of weights.")] = None,
    out: Annotated[Path, Option(help="Where the weights go.")] = Path("alpharank.safetensors"),
    plot: Annotated[Path | None, Option(help="Draw the learning curve in this file.")] = None,
    seed: Annotated[int | None, Option(help="[default: the recipe's, or 0]")] = None,
    device: options.Device = "cpu",
    scheduler: options.Scheduler = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Train an AlphaRank network. The same command resumes a run that was stopped."""
    arguments = options.scenario_arguments(locals())
    from rs_agents.output import PICTURE_SUFFIXES
    from rs_train.alpharank.recipe import make_recipe, read_recipe, scenario_recipe
    from rs_train.alpharank.training import train_alpharank
    from rs_train.workers import executor_or_threads

    if recipe is not None and (arguments or network):
        raise ValueError("--recipe names its own scenarios and network: drop those options")
    options.check_output("--out", out, [".safetensors"])
    options.check_output("--plot", plot, PICTURE_SUFFIXES)
    chosen = (
        read_recipe(recipe)
        if recipe
        else scenario_recipe(arguments, network or "shared", start_from)
    )
    changes = {k: v for k, v in {"seed": seed, "start_from": start_from}.items() if v is not None}
    chosen = make_recipe(chosen.model_dump() | changes)

    with executor_or_threads(None, scheduler=scheduler) as executor:
        model = train_alpharank(
            chosen,
            out,
            device=device,
            executor=executor,
            overwrite=overwrite,
            progress=not quiet,
            on_round=_print_round,
        )
    if plot is not None:
        from rs_train.plots import plot_learning_curve

        plot_learning_curve(model.notes["history"], plot)
    print(f"The best round is in {out}. Use it as the agent alpharank:{out}")


def _print_round(entry: dict[str, Any]) -> None:
    print(
        f"{entry['seconds']:6.0f} s  {entry['method']:<8}  held-out PCS {entry['pcs']:.4f}  "
        f"over KG {entry['gain']:+.4f} ± {entry['stderr']:.4f}{'  best' if entry['kept'] else ''}",
        flush=True,
    )
