"""Making a study's runs: here, or on an executor. No finished run is lost to an error."""

import math
import os
import time
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import Any, NamedTuple

import numpy as np

from rs_agents.output import progress_bar
from rs_agents.study.interrupts import CtrlC
from rs_agents.study.runs import Runs
from rs_agents.study.session import MOST_AT_ONCE, Study
from rs_gym import SimulatorError
from rs_gym._support import Ints, checks
from rs_gym.worlds.simulator import checked_output, run_simulator

_TASK_SECONDS = 0.1  # quick runs are made in chunks of about this length
_SYNC_SECONDS = 0.05  # of simulation; syncing the journal more often would cost more than it saves


class _Finished(NamedTuple):
    """A task's outputs, with NaN for runs that it did not make because of `error`."""

    outputs: list[float]
    error: BaseException | None
    seconds: float


def _simulate(simulate: Any, designs: list[Any], seeds: Sequence[int], batched: bool) -> _Finished:
    started, outputs, error = time.perf_counter(), [math.nan] * len(designs), None
    try:
        if batched:
            _simulate_batch(simulate, designs, np.array(seeds), outputs)
        else:
            for k, seed in enumerate(seeds):
                outputs[k] = run_simulator(simulate, designs[k], seed)
    except BaseException as raised:
        error = raised
    return _Finished(outputs, error, time.perf_counter() - started)


def _simulate_batch(simulate: Any, designs: list[Any], seeds: Ints, outputs: list[float]) -> None:
    batch = f"a batch of {len(designs)} that starts with design {designs[0]!r} and seed {seeds[0]}"
    try:
        results = simulate(designs, seeds)
        array = np.asarray(results)
    except Exception as error:
        raise SimulatorError(f"the simulator raised {error!r} for {batch}") from error
    if array.shape != (len(outputs),):
        raise SimulatorError(f"the simulator returned shape {array.shape} for {batch}")
    if array.dtype.kind in "biuf" and (np.abs(array) <= checks.MAX_MAGNITUDE).all():
        outputs[:] = array.astype(float).tolist()
        return
    errors = []
    for k, result in enumerate(results):
        try:
            outputs[k] = checked_output(result, designs[k], int(seeds[k]))
        except SimulatorError as error:
            errors.append(error)
    if errors:
        raise errors[0]


class _Runner:
    def __init__(self, study: Study, simulate: Any, batched: bool, bar: Any):
        self.study, self.simulate, self.batched, self.bar = study, simulate, batched, bar
        self.planner, self.ctrl_c = study.planner, CtrlC()
        self.tasks: dict[Future[_Finished], Runs] = {}
        self.seconds_each = 0.0  # until a task has ended
        self.seconds_unsynced = 0.0

    def _task(self, runs: Runs) -> tuple[Any, ...]:
        designs = self.study.designs
        return self.simulate, [designs[index] for index in runs.indices], runs.seeds, self.batched

    def _settle(self, runs: Runs, finished: _Finished) -> None:
        outputs, error, seconds = finished
        # Slow to forget a slow run: a chunk's results reach the journal only when it ends.
        self.seconds_each = max(seconds / len(outputs) + 1e-9, 0.9 * self.seconds_each)
        if error is not None:
            self.planner.give_back(runs.where(map(math.isnan, outputs)))
            runs = runs.where(map(math.isfinite, outputs))
            outputs = list(filter(math.isfinite, outputs))
        if outputs:
            sync = self.seconds_unsynced + seconds > _SYNC_SECONDS
            self.seconds_unsynced = 0.0 if sync else self.seconds_unsynced + seconds
            self.study.record(runs, outputs, sync)
            self.bar.update(len(outputs))
        if error is not None:
            raise error

    def run_here(self) -> None:
        """A journal gets each result before the next run begins."""
        one_by_one = self.study.has_journal and not self.batched
        while (runs := self.study.issue(1 if one_by_one else self._runs_in_a_task())).indices:
            try:
                task = self._task(runs)
                self.ctrl_c.allow()
                finished = _simulate(*task)
                self.ctrl_c.allowed = False
            except BaseException:
                self.planner.give_back(runs)
                raise
            self._settle(runs, finished)

    def run_on(self, executor: Executor, workers: int) -> None:
        """Keep each worker on one task, so that every choice uses the latest results."""
        try:
            while True:
                while len(self.tasks) < workers and (runs := self._chunk(workers)).indices:
                    try:
                        self.tasks[executor.submit(_simulate, *self._task(runs))] = runs
                    except BaseException:
                        self.planner.give_back(runs)
                        raise
                if not self.tasks:
                    return
                self._collect()
        except BaseException:
            self._drain()
            raise

    def _chunk(self, workers: int) -> Runs:
        """One slow run or many quick ones; few beside the samples so far, to stay adaptive."""
        told = self.planner.told
        known = max(told // 8, self.planner.problem.warm_up - told)
        return self.study.issue_many(max(min(self._runs_in_a_task(), known // workers), 1))

    def _runs_in_a_task(self) -> int:
        by_time = math.inf if self.batched else _TASK_SECONDS / (self.seconds_each or math.inf)
        return int(max(min(by_time, MOST_AT_ONCE), 1))

    def _collect(self) -> None:
        self.ctrl_c.allow()
        done = wait(self.tasks, return_when=FIRST_COMPLETED).done
        self.ctrl_c.allowed = False
        for future in done:
            runs = self.tasks.pop(future)
            try:
                finished = future.result()
            except BaseException:
                self.planner.give_back(runs)
                raise
            self._settle(runs, finished)

    def _drain(self) -> None:
        """Wait for the runs that have started, since they are paid for; Ctrl-C stops waiting."""
        for future in [future for future in self.tasks if future.cancel()]:
            self.planner.give_back(self.tasks.pop(future))
        while self.tasks:
            waiting = len(self.tasks)
            try:
                self._collect()
            except BaseException:
                if len(self.tasks) == waiting:
                    break
        for runs in self.tasks.values():
            self.planner.give_back(runs)


def _count_workers(executor: Any) -> int:
    """`Executor` has no public way to say, so this reads the standard library's and Dask's."""
    if hasattr(executor, "_client"):
        return max(sum(executor._client.nthreads().values()), 1)
    return getattr(executor, "_max_workers", None) or os.cpu_count() or 1


def run_all(
    study: Study,
    simulate: Any,
    executor: Executor | None,
    workers: int | None,
    batched: bool,
    progress: bool,
) -> None:
    if not callable(simulate):
        raise ValueError(f"simulate must be a function of (design, seed), got {simulate!r}")
    if executor is None and workers not in (None, 1):
        raise ValueError(f"workers needs an executor, such as ProcessPoolExecutor({workers})")
    budget, told = study.planner.problem.budget, study.planner.told
    with progress_bar(progress, None, budget, "simulating", initial=told) as bar:
        runner = _Runner(study, simulate, checks.flag("batched", batched), bar)
        with runner.ctrl_c.installed():
            if executor is None:
                runner.run_here()
            else:
                workers = _count_workers(executor) if workers is None else workers
                runner.run_on(checks.executor(executor), checks.whole_number("workers", workers, 1))
