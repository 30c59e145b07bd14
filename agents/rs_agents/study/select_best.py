"""Selecting the best design in one call."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Any

from rs_agents.policy import Policy
from rs_agents.procedure import Procedure
from rs_agents.study.choice import Choice
from rs_agents.study.selector import Selector
from rs_gym.atomic import PathLike


def select_best(
    simulate: Callable[..., Any],
    designs: Iterable[Any],
    budget: int,
    *,
    minimize: bool = False,
    agent: str | Policy | Procedure = "auto",
    seed: int | None = None,
    delta: float = 0.0,
    stop_at: float | None = None,
    executor: Executor | None = None,
    journal: PathLike | None = None,
    workers: int | None = None,
    batched: bool = False,
    progress: bool = True,
    **options: Any,
) -> Choice:
    """Spend `budget` calls of `simulate(design, seed) -> float` to find the best design.

    `Selector` describes the arguments that are not listed here, and the further `options`. If this
    raises, Ctrl-C included, the exception's `selector` holds the samples so far.

    Args:
        executor: Where to make the runs. By default they are made here, one at a time.
        workers: Runs to keep going at once. By default, the executor's number of workers.
        batched: Call `simulate(designs, seeds)` with a list and an array, for an array of outputs.
        progress: Show a progress bar once the run has taken two seconds.
    """
    selector = Selector(
        designs,
        budget,
        minimize=minimize,
        agent=agent,
        seed=seed,
        delta=delta,
        stop_at=stop_at,
        journal=journal,
        **options,
    )
    return selector._run(simulate, executor, workers, batched, progress)
