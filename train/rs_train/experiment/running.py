"""Running an experiment, or what is left of one."""

from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from rs_agents.output import progress_bar
from rs_gym import make_scenario
from rs_gym._support import checks
from rs_gym.atomic import PathLike
from rs_train.evaluation.compare import compare
from rs_train.experiment.recipe import ExperimentRecipe, read_experiment
from rs_train.experiment.results import ExperimentResults
from rs_train.experiment.runs import finish, finished_record
from rs_train.workers import map_in_order

OUTPUTS = "results.json", "results.csv", "results.md", "results.tex"
PICTURES = "curves.png", "curves.pdf"


def run_experiment(
    recipe: ExperimentRecipe | PathLike,
    folder: PathLike,
    *,
    executor: Executor | None = None,
    device: str = "cpu",
    progress: bool = False,
) -> ExperimentResults:
    """Train and test every run, and write the models, the tables and the curves in `folder`.

    The same call goes on after a stop, and after you add seeds, learners or scenarios.

    Args:
        recipe: A recipe, or its TOML file.
        executor: Processes or a Dask `Client`, whose workers must all see `folder`. By default the
            runs are made here, one after another.
    """
    recipe = recipe if isinstance(recipe, ExperimentRecipe) else read_experiment(recipe)
    folder, runs = Path(folder).resolve(), recipe.runs()
    found = [finished_record(folder, recipe, run) for run in runs]
    baselines = {  # first, so that a wrong spec is refused before the training
        name: compare(recipe.all_baselines, make_scenario(**s), recipe.episodes, recipe.test_seed)
        for name, s in recipe.scenarios.items()
    }
    left = [run for run, record in zip(runs, found, strict=True) if record is None]
    spread = map if executor is None else partial(map_in_order, checks.executor(executor))
    made = spread(partial(finish, folder, recipe, device), left)
    new = iter(list(progress_bar(progress, made, len(left), "training", unit="run")))
    results = ExperimentResults(recipe, [record or next(new) for record in found], baselines)
    for name in OUTPUTS:
        results.save(folder / name)
    for name in PICTURES:
        results.plot(folder / name)
    return results
