"""`rs-gym train`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from rs_cli import options
from rs_cli.scenario_options import with_scenario

# Named again here, because `--help` does not wait for `rs_agents` to import.
SB3_ALGORITHMS = "ppo a2c dqn sac td3 ddpg qrdqn trpo ars tqc crossq maskableppo recurrentppo"

TensorBoard = Annotated[
    Path | None, Option(metavar="FOLDER", help="Log the training there, for TensorBoard.")
]

app = typer.Typer(
    help="Train AlphaRank, or any Stable-Baselines3 algorithm.",
    no_args_is_help=True,
    rich_markup_mode=None,
    context_settings={"token_normalize_func": str.lower},
)


@app.command()
@with_scenario("minimize")
def alpharank(
    arguments: dict[str, Any],
    scenario: Annotated[
        str | None, Option(help="A name from `rs-gym scenarios`. [default: high]")
    ] = None,
    recipe: Annotated[Path | None, Option(help="A TOML recipe, in place of a scenario.")] = None,
    network: Annotated[str | None, Option(help="shared or paper. [default: shared]")] = None,
    start_from: Annotated[str | None, Option(help="shipped, or a file of weights.")] = None,
    out: Annotated[Path, Option(help="Where the weights go.")] = Path("alpharank.safetensors"),
    plot: Annotated[Path | None, Option(help="Draw the learning curve in this file.")] = None,
    tensorboard: TensorBoard = None,
    seed: Annotated[int | None, Option(help="[default: the recipe's, or 0]")] = None,
    device: options.Device = "cpu",
    scheduler: options.Scheduler = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Train an AlphaRank network. The same command resumes a run that was stopped."""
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
            tensorboard=tensorboard,
            on_round=_print_round,
        )
    _finish(model.notes["history"], plot, f"alpharank:{out}")


@with_scenario("true_means", "minimize")
def _sb3(
    arguments: dict[str, Any],
    scenario: Annotated[str, Option(help="A name from `rs-gym scenarios`, or family.")] = "high",
    *,
    context: typer.Context,
    minutes: Annotated[float | None, Option(help="[default: 3, unless --steps is given]")] = None,
    steps: Annotated[int | None, Option(help="Stop after this many steps.")] = None,
    features: Annotated[bool, Option(help="Observe gaps, ranks and ratios.")] = True,
    shared: Annotated[bool, Option(help="Share weights across alternatives.")] = True,
    tuned: Annotated[bool, Option(help="Our hyperparameters, and not the library's.")] = True,
    reward: Annotated[
        str, Option(help="shaped, posterior, correct or opportunity_cost.")
    ] = "shaped",
    hyperparameters: Annotated[
        str, Option("--set", help="Hyperparameters, such as n_envs=64,learning_rate=1e-3.")
    ] = "",
    out: Annotated[Path | None, Option(help="Where the model goes. [default: ALGO.zip]")] = None,
    plot: Annotated[Path | None, Option(help="Draw the learning curve in this file.")] = None,
    tensorboard: TensorBoard = None,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Train this SB3 algorithm. The same command resumes a run that was stopped."""
    from rs_agents.output import PICTURE_SUFFIXES
    from rs_agents.specs import parse_options
    from rs_train.sb3.recipe import SB3Recipe
    from rs_train.sb3.training import train_sb3

    algorithm = str(context.command.name)
    out = out or Path(f"{algorithm}.zip")
    options.check_output("--out", out, [".zip"])
    options.check_output("--plot", plot, PICTURE_SUFFIXES)
    recipe = SB3Recipe(
        algorithm=algorithm,
        scenario=arguments,
        features=features,
        shared=shared,
        reward=reward,
        tuned=tuned,
        hyperparameters=parse_options(hyperparameters),
        minutes=3.0 if minutes is None and steps is None else minutes,
        steps=steps,
        seed=seed,
    )
    model = train_sb3(
        recipe,
        out,
        device=device,
        overwrite=overwrite,
        progress=not quiet,
        tensorboard=tensorboard,
        on_round=_print_round,
    )
    _finish(model.rs_training["history"], plot, f"sb3:{algorithm}:{out}")


for _algorithm in SB3_ALGORITHMS.split():
    app.command(_algorithm)(_sb3)


def _finish(history: list[dict[str, Any]], plot: Path | None, spec: str) -> None:
    if plot is not None:
        from rs_train.evaluation.plots import plot_learning_curve

        plot_learning_curve(history, plot)
    print(f"The last round marked `kept` is saved. Use it as the agent {spec}")


def _print_round(entry: dict[str, Any]) -> None:
    print(
        f"{entry['seconds']:6.0f} s  {entry['method']:<8}  held-out PCS {entry['pcs']:.4f}  "
        f"over KG {entry['gain']:+.4f} ± {entry['stderr']:.4f}{'  kept' if entry['kept'] else ''}",
        flush=True,
    )
