"""Making a selector's runs: here, or on an executor. No finished run is lost to an error."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from rs_agents.progress import delayed_progress
from rs_agents.selection.selector import Selector
from rs_agents.selection.study import Runs
from rs_gym import SimulatorError, checks
from rs_gym.arrays import Floats, Ints
from rs_gym.sources import checked_output, run_simulator

_TASK_SECONDS = 0.1  # quick runs go to a worker in chunks of about this length
_MOST_IN_BATCH = 2**18


class _Finished(NamedTuple):
    """A task's outputs, with NaN for runs that it did not make because of `error`."""

    outputs: Floats
    error: BaseException | None
    seconds: float


def _simulate(simulate: Any, designs: list[Any], seeds: Ints, batched: bool) -> _Finished:
    started, outputs, error = time.perf_counter(), np.empty(len(designs)), None
    outputs.fill(np.nan)
    try:
        if batched:
            _simulate_batch(simulate, designs, seeds, outputs)
        else:
            for k, seed in enumerate(seeds.tolist()):
                outputs[k] = run_simulator(simulate, designs[k], seed)
    except (SimulatorError, KeyboardInterrupt) as raised:
        error = raised
    return _Finished(outputs, error, time.perf_counter() - started)


def _simulate_batch(simulate: Any, designs: list[Any], seeds: Ints, outputs: Floats) -> None:
    batch = f"a batch of {len(designs)} that starts with design {designs[0]!r} and seed {seeds[0]}"
    try:
        results = simulate(designs, seeds)
        array = np.asarray(results)
    except Exception as error:
        raise SimulatorError(f"the simulator raised {error!r} for {batch}") from error
    if array.shape != outputs.shape:
        raise SimulatorError(f"the simulator returned shape {array.shape} for {batch}")
    if array.dtype.kind in "biuf" and (np.abs(array) <= checks.MAX_MAGNITUDE).all():
        outputs[:] = array
        return
    errors = []
    for k, result in enumerate(results):
        try:
            outputs[k] = checked_output(result, designs[k], int(seeds[k]))
        except SimulatorError as error:
            errors.append(error)
    if errors:
        raise errors[0]


class _CtrlC:
    """Holds Ctrl-C back while the books are being kept, so that they are never left half done."""

    def __init__(self) -> None:
        self.allowed = self._pressed = False

    def _handle(self, *details: Any) -> None:
        if self.allowed:
            self.allowed = False
            raise KeyboardInterrupt
        self._pressed = True

    def allow(self) -> None:
        if self._pressed:
            self._pressed = False
            raise KeyboardInterrupt
        self.allowed = True

    @contextmanager
    def installed(self) -> Iterator[None]:
        ours = threading.current_thread() is threading.main_thread()
        ours = ours and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if ours:
            signal.signal(signal.SIGINT, self._handle)
        try:
            yield
        finally:
            if ours:
                signal.signal(signal.SIGINT, signal.default_int_handler)


class _Runner:
    def __init__(
        self, selector: Selector, simulate: Any, batched: bool, show: Callable[[int], None]
    ):
        self.selector, self.simulate, self.batched, self.show = selector, simulate, batched, show
        self.ctrl_c = _CtrlC()

    def _task(self, runs: Runs) -> tuple[Any, ...]:
        designs = self.selector.designs
        chosen = [designs[index] for index in runs.indices.tolist()]
        return self.simulate, chosen, self.selector.seeds(runs), self.batched

    def _settle(self, runs: Runs, finished: _Finished) -> None:
        outputs = finished.outputs
        if finished.error is not None:
            made = ~np.isnan(outputs)
            self.selector.give_back(runs.part(~made))
            runs, outputs = runs.part(made), outputs[made]
        if len(outputs):
            self.selector.tell_runs(runs, outputs)
            self.show(self.selector.spent)
        if finished.error is not None:
            raise finished.error

    def run_here(self) -> None:
        most = _MOST_IN_BATCH if self.batched else 1
        while len((runs := self.selector.ask_runs(most)).indices):
            try:
                task = self._task(runs)
                self.ctrl_c.allow()
                finished = _simulate(*task)
                self.ctrl_c.allowed = False
            except BaseException:
                self.selector.give_back(runs)
                raise
            self._settle(runs, finished)

    def run_on(self, executor: Executor, workers: int) -> None:
        """Keep each worker on one task, so that every choice uses the latest results."""
        self.tasks: dict[Future[_Finished], Runs] = {}
        self.seconds_each = np.inf
        try:
            while True:
                while len(self.tasks) < workers and len((runs := self._chunk(workers)).indices):
                    try:
                        self.tasks[executor.submit(_simulate, *self._task(runs))] = runs
                    except BaseException:
                        self.selector.give_back(runs)
                        raise
                if not self.tasks:
                    return
                self._collect()
        except BaseException:
            self._drain()
            raise

    def _chunk(self, workers: int) -> Runs:
        """One slow run or many quick ones; few beside the samples so far, to stay adaptive."""
        selector = self.selector
        known = max(selector.spent // 8, selector.problem.warm_up - selector.spent)
        by_time = _MOST_IN_BATCH if self.batched else _TASK_SECONDS / self.seconds_each
        wanted = int(max(min(by_time, known / workers, _MOST_IN_BATCH), 1))
        parts = [selector.ask_runs(wanted)]
        while len(parts[-1].indices) and (wanted := wanted - len(parts[-1].indices)):
            parts.append(selector.ask_runs(wanted))
        return Runs(*map(np.concatenate, zip(*parts, strict=True)))

    def _collect(self) -> None:
        self.ctrl_c.allow()
        done = wait(self.tasks, return_when=FIRST_COMPLETED).done
        self.ctrl_c.allowed = False
        for future in done:
            runs = self.tasks.pop(future)
            try:
                finished = future.result()
            except BaseException:
                self.selector.give_back(runs)
                raise
            latest = finished.seconds / len(runs.indices) + 1e-9
            # Slow to forget a slow run: a chunk's results reach the journal only when it ends.
            self.seconds_each = max(latest, 0.9 * np.nan_to_num(self.seconds_each, posinf=0))
            self._settle(runs, finished)

    def _drain(self) -> None:
        """Wait for the runs that have started, since they are paid for; Ctrl-C stops waiting."""
        for future in [future for future in self.tasks if future.cancel()]:
            self.selector.give_back(self.tasks.pop(future))
        while self.tasks:
            waiting = len(self.tasks)
            try:
                self._collect()
            except BaseException:
                if len(self.tasks) == waiting:
                    break
        for runs in self.tasks.values():
            self.selector.give_back(runs)


def _count_workers(executor: Any) -> int:
    """`Executor` has no public way to say, so this reads the standard library's and Dask's."""
    if hasattr(executor, "_client"):
        return max(sum(executor._client.nthreads().values()), 1)
    return getattr(executor, "_max_workers", None) or os.cpu_count() or 1


def run_all(
    selector: Selector,
    simulate: Any,
    executor: Executor | None,
    workers: int | None,
    batched: bool,
    progress: bool,
) -> None:
    if not callable(simulate):
        raise ValueError(f"simulate must be a function of (design, seed), got {simulate!r}")
    with delayed_progress(progress, selector.problem.budget, "simulating") as show:
        runner = _Runner(selector, simulate, checks.flag("batched", batched), show)
        with runner.ctrl_c.installed():
            if executor is None:
                runner.run_here()
            else:
                workers = _count_workers(executor) if workers is None else workers
                runner.run_on(executor, checks.whole_number("workers", workers, 1))
