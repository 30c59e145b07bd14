"""The training loop: rounds of each stage, a held-out check after each, and the best one kept."""

import itertools
import time
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rs_agents import make_agent
from rs_agents.alpharank.network import Network
from rs_agents.alpharank.paper import PaperNetwork
from rs_agents.alpharank.policy import AlphaRank
from rs_agents.alpharank.shared import SharedNetwork
from rs_agents.alpharank.weights import SHIPPED, Model, load_model
from rs_gym.atomic import PathLike
from rs_train.alpharank.checkpoint import Checkpoint
from rs_train.alpharank.context import Round
from rs_train.alpharank.distillation import distil
from rs_train.alpharank.pathwise import ascend
from rs_train.alpharank.problems import Problems
from rs_train.alpharank.recipe import Recipe, RolloutStage
from rs_train.alpharank.stopping import fit_stop
from rs_train.alpharank.value import fit_value
from rs_train.evaluation.held_out import HeldOut
from rs_train.resuming import as_stored, claimed
from rs_train.tensorboard_log import log_round, open_log
from rs_train.torch_setup import checked_device, one_torch_thread
from rs_train.workers import executor_or_threads

_METHODS: dict[str, Callable[..., Model]] = {
    "rollout": distil,
    "pathwise": ascend,
    "stop": fit_stop,
    "value": fit_value,
}


def train_alpharank(
    recipe: Recipe,
    out: PathLike,
    *,
    device: str = "cpu",
    executor: Executor | None = None,
    overwrite: bool = False,
    progress: bool = False,
    tensorboard: PathLike | None = None,
    on_round: Callable[[dict[str, Any]], None] = lambda entry: None,
) -> Model:
    """Train, keeping the best round so far in `out`. The same call resumes a run that was stopped.

    Args:
        overwrite: Replace `out` if it exists and is not this run's.
        tensorboard: A folder in which to log the learning curve, by round.
        on_round: Called with each round's entry of the learning curve.
    """
    out, device = Path(out), checked_device(device)
    rounds = itertools.count()  # a resumed run reports its earlier rounds again
    with claimed(out, overwrite) as checkpoint, open_log(tensorboard, out, 0) as writer:

        def report(entry: dict[str, Any]) -> None:
            log_round(writer, entry, next(rounds))
            on_round(entry)

        return _train(recipe, out, checkpoint, device, executor, progress, report)


def _train(
    recipe: Recipe,
    out: Path,
    checkpoint: Path,
    device: str,
    executor: Executor | None,
    progress: bool,
    on_round: Callable[[dict[str, Any]], None],
) -> Model:
    problems = Problems(recipe)
    model = _first_model(recipe, problems)
    settings = as_stored(recipe.model_dump())
    if checkpoint.exists():
        state = Checkpoint.load(checkpoint, settings, model.network)
    else:
        state = Checkpoint(settings, latest=model, best=model)

    def save() -> Model:
        state.save(checkpoint)
        best = replace(state.best, notes={"recipe": settings, "history": state.history})
        best.save(out)
        return best

    with executor_or_threads(executor) as pool, one_torch_thread():
        held_out = HeldOut(
            problems.scenarios, problems.family, recipe.held_out_episodes, recipe.seed, pool
        )

        def measure(model: Model) -> dict[str, Any]:
            return held_out.measure(lambda problem: AlphaRank(problem, model))

        if not state.history:
            state.history.append(
                {"method": "start", "seconds": 0.0, "kept": True, **measure(model)}
            )
        for entry in state.history:
            on_round(entry)
        while state.stage < len(recipe.stages):
            stage, started = recipe.stages[state.stage], time.perf_counter()
            rng = np.random.default_rng([recipe.seed, 1 + state.stage, state.round])
            round_ = Round(
                state.round, problems, rng, pool, device, progress, state.optimizer_state
            )
            state.latest = _METHODS[stage.method](state.latest, stage, round_)

            entry = {"method": stage.method, **measure(state.latest)}
            standing = [earlier["pcs"] for earlier in state.history if earlier["kept"]][-1]
            # As the learning rate falls, a later round is likelier to be better than it seems.
            doubt = entry["stderr"] if stage.method == "pathwise" and not stage.patience else 0
            entry["kept"] = entry["pcs"] >= standing - doubt
            entry["seconds"] = state.history[-1]["seconds"] + time.perf_counter() - started
            state.history.append(entry)
            if entry["kept"]:
                state.best = state.latest
            state.round += 1
            stale = (
                stage.patience is not None
                and state.round >= stage.patience
                and not any(recent["kept"] for recent in state.history[-stage.patience :])
            )
            if stale or state.round == stage.rounds:
                state.stage, state.round = state.stage + 1, 0
                state.latest, state.optimizer_state = state.best, {}
            save()
            on_round(entry)
    best = save()
    checkpoint.unlink()
    return best


def _first_model(recipe: Recipe, problems: Problems) -> Model:
    network: Network = SharedNetwork(recipe.width)
    if recipe.network == "paper":
        if problems.family is not None or any(s.method in ("value", "stop") for s in recipe.stages):
            raise ValueError("the paper's network takes neither a family nor a value or stop stage")
        sizes = [(s.problem.n_alternatives, s.problem.steps) for s in problems.scenarios]
        network = PaperNetwork(*np.max(sizes, axis=0).tolist())
    for stage in recipe.stages:
        if isinstance(stage, RolloutStage) and stage.base != "network":  # fail now, not in an hour
            make_agent(f"rollout:{stage.base}", problems.draw(np.random.default_rng(0)).problem)
    if recipe.second_set and (recipe.start_from is None or recipe.network == "paper"):
        raise ValueError("second_set needs start_from, with a shared network")
    if recipe.start_from is None:
        return Model(network, network.initial_weights(np.random.default_rng(recipe.seed)))

    shipped = recipe.start_from == "shipped"
    model = load_model(SHIPPED / "default.safetensors" if shipped else recipe.start_from)
    if model.network.kind != recipe.network:
        raise ValueError(
            f"start_from={recipe.start_from!r} holds a {model.network.kind} network, and the "
            f"recipe trains a {recipe.network} one"
        )
    if recipe.second_set and isinstance(model.network, SharedNetwork):
        return Model(*model.network.with_second_set(model.weights))
    return Model(model.network, model.weights)
