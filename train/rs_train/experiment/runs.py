"""One run of an experiment: a model, and beside it a record of how it did."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rs_agents import SB3Policy
from rs_agents.sb3.policy import load_sb3_model
from rs_gym import make_scenario
from rs_gym.atomic import write_atomically
from rs_train.evaluation.compare import evaluate
from rs_train.evaluation.results import standard_error
from rs_train.experiment.recipe import ExperimentRecipe, Run
from rs_train.resuming import as_stored
from rs_train.sb3.training import train_sb3
from rs_train.torch_setup import one_torch_thread
from rs_train.versions import versions

FORMAT_VERSION = 1

# SB3 draws from the process's own generators, so runs on its threads would change each other.
_TRAINING = threading.Lock()


def _path(folder: Path, run: Run, suffix: str) -> Path:
    return folder / "runs" / run.scenario / run.learner / f"seed-{run.recipe.seed}{suffix}"


def _test(experiment: ExperimentRecipe) -> dict[str, int]:
    return {"episodes": experiment.episodes, "seed": experiment.test_seed}


def _check_same(path: Path, stored: Any, run: Run) -> None:
    if stored != as_stored(run.recipe.model_dump()):
        raise ValueError(
            f"{path} is of a run with other settings: give the learner another name, choose "
            f"another folder, or delete {path.parent}"
        )


def finished_record(folder: Path, experiment: ExperimentRecipe, run: Run) -> dict[str, Any] | None:
    """None if the run has yet to be trained, or to be tested on these episodes."""
    path = _path(folder, run, ".json")
    if not path.exists():
        return None
    try:
        record = json.loads(path.read_bytes())
        version, recipe, test = record["format_version"], record["recipe"], record["test"]
    except ValueError, KeyError, TypeError:
        raise ValueError(f"{path} is damaged: delete it, and its model is tested again") from None
    if version != FORMAT_VERSION:
        raise ValueError(f"{path} is from a later release: upgrade rs-gym")
    _check_same(path, recipe, run)
    return record if test == _test(experiment) else None


def finish(folder: Path, experiment: ExperimentRecipe, device: str, run: Run) -> dict[str, Any]:
    """Do what is left of a run, on one core, and return its record."""
    scenario = make_scenario(**run.recipe.scenario)
    with _TRAINING, one_torch_thread(), ThreadPoolExecutor(1) as thread:
        model = _trained(_path(folder, run, ".zip"), run, device)
        policy = SB3Policy(model, scenario.problem)
        result = evaluate(policy, scenario, **_test(experiment), executor=thread)
    record = {
        "format_version": FORMAT_VERSION,
        "scenario": run.scenario,
        "agent": run.learner,
        "seed": run.recipe.seed,
        "pcs": result.mean_return,
        "stderr": standard_error(result.returns),
        "mean_samples": result.mean_samples,
        "opportunity_cost": result.opportunity_cost,
        "test": _test(experiment),
        "recipe": model.rs_training["recipe"],
        "history": model.rs_training["history"],
        "versions": versions(),
    }
    write_atomically(_path(folder, run, ".json"), json.dumps(record, indent=2).encode())
    return record


def _trained(path: Path, run: Run, device: str) -> Any:
    if path.exists():
        model = load_sb3_model(run.recipe.algorithm, path, device=device)
        training = getattr(model, "rs_training", {})
        _check_same(path, training.get("recipe"), run)
        if training["history"][-1]["done"] == 1:
            return model
    return train_sb3(run.recipe, path, device=device, overwrite=True)
