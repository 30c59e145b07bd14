"""Training one algorithm, with held-out checks and checkpoints."""

import io
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback, CallbackList, ConvertCallback
from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat
from stable_baselines3.common.type_aliases import MaybeCallback
from stable_baselines3.common.utils import ConstantSchedule

from rs_agents.output import progress_bar
from rs_agents.sb3.policy import SB3Policy, load_sb3_model
from rs_agents.wrappers import core_of
from rs_gym._support.randomness import SEED_STRIDE
from rs_gym.atomic import PathLike, write_atomically
from rs_train.evaluation.held_out import HeldOut
from rs_train.resuming import as_stored, check_same_recipe, claimed
from rs_train.sb3.recipe import SB3Recipe
from rs_train.tensorboard_log import log_round, open_log
from rs_train.torch_setup import checked_device

_FORMAT_VERSION = 1
_CHECKS = 8
_HELD_OUT_EPISODES = 2000
_ENDLESS = 10**15


class _Finished(Exception):
    """Ends `learn`. ARS does not heed a callback's wish to stop."""


def train_sb3(
    recipe: SB3Recipe,
    out: PathLike,
    *,
    device: str = "cpu",
    overwrite: bool = False,
    progress: bool = False,
    tensorboard: PathLike | None = None,
    callback: MaybeCallback = None,
    on_round: Callable[[dict[str, Any]], None] = lambda entry: None,
) -> Any:
    """Train, and return the model that is kept in `out`, an ordinary SB3 file.

    That is the latest model, unless an earlier one was better on held-out episodes by three
    standard errors. Its `rs_training` holds the recipe and the learning curve. The same call
    resumes a run that was stopped, with an empty replay buffer.

    Args:
        tensorboard: A folder in which to log SB3's figures and the held-out checks, by step.
        callback: As for SB3's `learn`. If one stops the training, the model has a last check and
            the run is finished.
    """
    out, device, callbacks = Path(out), checked_device(device), _as_callbacks(callback)
    if tensorboard is None:
        tensorboard = recipe.hyperparameters.get("tensorboard_log")
    with claimed(out, overwrite) as checkpoint:
        return _train(recipe, out, checkpoint, device, progress, tensorboard, callbacks, on_round)


def _as_callbacks(given: Any) -> list[BaseCallback]:
    each = [] if given is None else given if isinstance(given, list | tuple) else [given]
    for one in each:
        if isinstance(one, type) or not (isinstance(one, BaseCallback) or callable(one)):
            raise ValueError(
                "callback must be an instance of SB3's BaseCallback, a function of (locals, "
                f"globals), or a list of those; got {one!r}"
            )
    return [one if isinstance(one, BaseCallback) else ConvertCallback(one) for one in each]


def _train(
    recipe: SB3Recipe,
    out: Path,
    checkpoint: Path,
    device: str,
    progress: bool,
    tensorboard: PathLike | None,
    callbacks: list[BaseCallback],
    on_round: Callable[[dict[str, Any]], None],
) -> Any:
    started = time.perf_counter()
    settings = as_stored(recipe.model_dump())
    env = recipe.make_env()
    if checkpoint.exists():
        model = load_sb3_model(recipe.algorithm, checkpoint, env=env, device=device)
        stored = getattr(model, "rs_training", {})
        if stored.get("version", 0) > _FORMAT_VERSION:
            raise ValueError(f"{checkpoint} is from a later release: upgrade rs-gym")
        check_same_recipe(checkpoint, stored.get("recipe"), settings)
        _seed_afresh(model, recipe.seed)
    else:
        model = recipe.make_model(env, device)
        model.rs_training = {"version": _FORMAT_VERSION, "recipe": settings, "history": []}
    history = model.rs_training["history"]
    for entry in history:
        on_round(entry)

    core = core_of(env)
    scenarios = [core.scenario] if core.family is None else []
    with (
        open_log(tensorboard, out, model.num_timesteps + bool(history)) as writer,
        ThreadPoolExecutor(1) as thread,  # a model predicts for one thread at a time
        progress_bar(progress, None, 100, "training", unit="%") as bar,
    ):

        def report(entry: dict[str, Any]) -> None:
            log_round(writer, entry, entry["steps"])
            on_round(entry)

        model.set_logger(Logger(writer.log_dir, [_Board(writer)]) if writer else Logger(None, []))
        held_out = HeldOut(scenarios, core.family, _HELD_OUT_EPISODES, recipe.seed, thread)
        started -= history[-1]["seconds"] if history else 0.0
        supervisor = _Supervisor(
            model, recipe, held_out, (out, checkpoint), started, bar, report, callbacks
        )
        # An off-policy algorithm counts this in episodes, which the copies end by the dozen.
        interval = 4 * env.num_envs if hasattr(model, "replay_buffer") else 1
        with suppress(_Finished):
            model.learn(_ENDLESS, supervisor, log_interval=interval, reset_num_timesteps=False)
        supervisor.on_training_end()

    kept = load_sb3_model(recipe.algorithm, out, device=device)
    kept.rs_training = model.rs_training
    _save(kept, out)
    checkpoint.unlink()
    return kept


def _seed_afresh(model: Any, seed: int) -> None:
    """Give a resumed run episodes that neither it nor a run with another seed has played."""
    model.set_random_seed(int(np.random.default_rng([seed, model.num_timesteps]).integers(2**32)))
    # Each copy has taken a step since the last start, so these lie beyond all earlier copies.
    model.env.seed(seed + model.num_timesteps * SEED_STRIDE)


def _save(model: Any, *paths: Path) -> None:
    content = io.BytesIO()
    model.save(content)
    for path in paths:
        write_atomically(path, content.getvalue())


class _Board(TensorBoardOutputFormat):
    """SB3's output to TensorBoard, through a writer that is already open."""

    def __init__(self, writer: Any):
        self.writer, self._is_closed = writer, False


class _Supervisor(CallbackList):
    """Between rollouts: moves the schedules on, checks the model, and ends the run. It passes
    SB3's events on to the user's callbacks."""

    def __init__(
        self,
        model: Any,
        recipe: SB3Recipe,
        held_out: HeldOut,
        paths: tuple[Path, Path],
        started: float,
        bar: Any,
        on_round: Callable[[dict[str, Any]], None],
        callbacks: list[BaseCallback],
    ):
        super().__init__(callbacks)
        self._recipe, self._held_out, self._paths = recipe, held_out, paths
        self._started, self._bar, self._on_round = started, bar, on_round
        self._history = model.rs_training["history"]
        self._exploration = getattr(model, "exploration_schedule", None)
        self._last_check_seconds, self._done = 0.0, 0.0

    def _on_step(self) -> bool:
        if self._recipe.algorithm == "ars":  # it calls for each copy, and each time counts them all
            self.num_timesteps = self.model.num_timesteps = (
                self.num_timesteps + 1 - self.model.n_envs
            )
        if not super()._on_step():
            self._check(self._done)
            raise _Finished
        return True

    def _on_rollout_start(self) -> None:
        model: Any = self.model
        recipe, seconds = self._recipe, time.perf_counter() - self._started
        # Room is left for the last check, so that the whole run ends within its minutes.
        by_time = (seconds + 2 * self._last_check_seconds) / 60 / (recipe.minutes or float("inf"))
        done = min(max(by_time, model.num_timesteps / (recipe.steps or _ENDLESS)), 1.0)
        self._done = done
        self._bar.update(round(100 * done) - self._bar.n)
        # SB3's schedules follow the steps, and a run may be limited by time.
        if recipe.tuned:
            model.lr_schedule = ConstantSchedule(model.learning_rate * (1 - done))
        if self._exploration is not None:
            model.exploration_schedule = ConstantSchedule(self._exploration(1 - done))
        checked = self._history[-1]["done"] if self._history else 0.0
        if int(done * _CHECKS) > int(checked * _CHECKS):
            self._check(done)
            self._last_check_seconds = time.perf_counter() - self._started - seconds
        if done == 1:
            raise _Finished
        super()._on_rollout_start()

    def _check(self, done: float) -> None:
        entry = self._held_out.measure(lambda problem: SB3Policy(self.model, problem))
        best = max((earlier["pcs"] for earlier in self._history), default=entry["pcs"])
        entry |= {
            "method": self._recipe.algorithm,
            "kept": entry["pcs"] >= best - 3 * entry["stderr"],
            "seconds": time.perf_counter() - self._started,
            "steps": int(self.model.num_timesteps),
            "done": done,
        }
        self._history.append(entry)
        _save(self.model, *self._paths[not entry["kept"] :])
        self._on_round(entry)
