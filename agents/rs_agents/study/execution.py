"""Making a study's runs: here, or on an executor. No finished run is lost to an error."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import suppress
from typing import Any

from rs_agents.output import progress_bar
from rs_agents.study.executors import count_workers, dask_client, sheltered
from rs_agents.study.interrupts import Interrupts, Terminated
from rs_agents.study.runs import Runs
from rs_agents.study.session import MOST_AT_ONCE, Study
from rs_agents.study.tasks import Outcome, Task
from rs_gym import SimulatorError
from rs_gym._support import checks

_TASK_SECONDS = 0.1  # with no journal, quick runs are made in chunks of about this length
_SYNC_SECONDS = 0.05  # of simulation; syncing the journal more often would cost more than it saves
_WATCHED_TASKS = 3  # enough to tell what keeps changing in a simulator from what changes once
_WAKE_SECONDS = 0.2  # on Windows, Ctrl-C does not end a wait
_MOST_NAMED = 12  # designs, and seeds of each


class Runner:
    """Its arguments are those of `select_best`. Call `run` with `interrupts` installed."""

    def __init__(
        self,
        study: Study,
        simulate: Any,
        executor: Executor | None,
        workers: int | None,
        batched: bool,
    ):
        if not callable(simulate):
            raise ValueError(f"simulate must be a function of (design, seed), got {simulate!r}")
        if executor is None and workers not in (None, 1):
            raise ValueError(f"workers needs an executor, such as ProcessPoolExecutor({workers})")
        self.executor = None if executor is None else checks.executor(executor)
        self.workers = None if workers is None else checks.whole_number("workers", workers, 1)
        self.study, self.simulate, self.batched = study, simulate, checks.flag("batched", batched)
        self.planner, self.interrupts = study.planner, Interrupts()
        self.tasks: dict[Future[Outcome], Runs] = {}
        self.seconds_each = 0.0  # until a task has ended
        self.seconds_unsynced = 0.0
        self.to_watch = _WATCHED_TASKS if study.has_journal else 0

    def run(self, progress: bool) -> None:
        budget, told = self.planner.problem.budget, self.planner.told
        self.bar = progress_bar(progress, None, budget, "simulating", initial=told)
        try:
            if self.executor is None:
                self._run_here()
            else:
                with sheltered(self.executor):
                    self._run_on(self.executor, self.workers or count_workers(self.executor))
        except BaseException:
            self.study.end_runs()  # before the user mends anything
            raise
        finally:
            self._show(self.bar.close)

    def _show(self, draw: Callable[..., Any], *arguments: Any) -> None:
        try:
            draw(*arguments)
        except OSError:  # a closed terminal or pipe stops no study
            self.bar.disable = True

    def _task(self, runs: Runs) -> Task:
        designs = [self.study.designs[index] for index in runs.indices]
        return Task(self.simulate, designs, runs.seeds, self.batched, watch=self.to_watch > 0)

    def _settle(self, runs: Runs, outcome: Outcome) -> None:
        outputs, seconds = outcome.outputs, outcome.seconds
        # Slow to forget a slow run: a chunk's results come back only when it ends.
        self.seconds_each = max(seconds / len(outputs) + 1e-9, 0.9 * self.seconds_each)
        if outcome.error is not None:
            self.planner.give_back(runs.where(map(math.isnan, outputs)))
            runs = runs.where(map(math.isfinite, outputs))
            outputs = list(filter(math.isfinite, outputs))
        if outputs:
            sync = self.seconds_unsynced + seconds > _SYNC_SECONDS
            self.seconds_unsynced = 0.0 if sync else self.seconds_unsynced + seconds
            self.study.record(runs, outputs, sync)
            if self.to_watch:
                self.to_watch -= 1
                self.study.observe(outcome.grown)
            self._show(self.bar.update, len(outputs))
        if outcome.error is not None:
            raise outcome.error

    def _runs_in_a_task(self) -> int:
        """A journal gets each result before its worker begins another run."""
        if self.batched:
            return MOST_AT_ONCE
        if self.study.has_journal or not self.seconds_each:
            return 1
        return int(max(min(_TASK_SECONDS / self.seconds_each, MOST_AT_ONCE), 1))

    def _run_here(self) -> None:
        while (runs := self.study.issue(self._runs_in_a_task())).indices:
            outcome = Outcome.awaiting(len(runs.indices))
            try:
                try:
                    self.interrupts.allow()
                    self._task(runs).fill(outcome)
                finally:
                    self.interrupts.allowed = False
            except BaseException as error:
                outcome.error = error
            self._settle(runs, outcome)

    def _run_on(self, executor: Executor, workers: int) -> None:
        """Keep each worker on one task, so that every choice uses the latest results."""
        try:
            while True:
                while len(self.tasks) < workers and (runs := self._chunk(workers)).indices:
                    try:
                        self.tasks[executor.submit(Task.run, self._task(runs))] = runs
                    except BaseException as error:
                        self._fail(runs, error, began=False)
                if not self.tasks:
                    return
                self._collect()
        except BaseException as error:
            if isinstance(error, Terminated):  # a kill may follow before the wait is over
                with suppress(OSError):
                    self.study.rescue()
            # Dask would drop a run that has started, and cannot say which have.
            self._drain(cancel=dask_client(executor) is None)
            raise

    def _chunk(self, workers: int) -> Runs:
        """One slow run or many quick ones; few beside the samples so far, to stay adaptive."""
        told = self.planner.told
        known = max(told // 8, self.planner.problem.warm_up - told)
        return self.study.issue_many(max(min(self._runs_in_a_task(), known // workers), 1))

    def _collect(self) -> None:
        self.interrupts.allow()
        while not (done := wait(self.tasks, _WAKE_SECONDS, FIRST_COMPLETED).done):
            pass
        self.interrupts.allowed = False
        for future in done:
            runs = self.tasks.pop(future)
            try:
                outcome = future.result()
            except BaseException as error:
                self._fail(runs, error, began=True)
            else:
                self._settle(runs, outcome)

    def _fail(self, runs: Runs, error: BaseException, began: bool) -> None:
        self.planner.give_back(runs)
        suspects = [runs] * began
        if isinstance(error, BrokenExecutor):  # a pool fails all its tasks, and blames none
            suspects += [r for f, r in self.tasks.items() if not f.done() or f.exception()]
        elif type(error).__name__ != "KilledWorker":  # Dask's
            raise error
        raise SimulatorError(
            f"a worker process died while {self._listed(suspects)}. The simulator may have "
            "crashed or run out of memory, or the worker could not import it"
        ) from error

    def _listed(self, tasks: list[Runs]) -> str:
        seeds = defaultdict(list)
        for runs in tasks:
            for index, seed in zip(runs.indices, runs.seeds, strict=True):
                seeds[index].append(seed)
        texts = [
            f"design {self.study.designs[index]!r} with seed {_some(own, ' or ')}"
            for index, own in seeds.items()
        ]
        return f"running {_some(texts, '; or ')}" if texts else "it had no run"

    def _drain(self, cancel: bool) -> None:
        """Wait for the runs that have started, since they are paid for; Ctrl-C stops waiting."""
        for future in [future for future in self.tasks if cancel and future.cancel()]:
            self.planner.give_back(self.tasks.pop(future))
        if not self.bar.disable and not all(future.done() for future in self.tasks):
            self._show(
                self.bar.write, "Waiting for the runs in progress; Ctrl-C drops them", sys.stderr
            )
        try:
            while waiting := len(self.tasks):
                try:
                    self._collect()
                except BaseException:  # a run's own error yields to the first one
                    if len(self.tasks) == waiting:
                        raise
        finally:
            for future, runs in self.tasks.items():
                future.cancel()
                self.planner.give_back(runs)


def _some(items: list[Any], separator: str) -> str:
    more = [f"one of {len(items) - _MOST_NAMED:,} more"] * (len(items) > _MOST_NAMED)
    return separator.join([*map(str, items[:_MOST_NAMED]), *more])
