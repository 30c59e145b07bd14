"""Spreading jobs over an executor, by default threads on every core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Semaphore
from typing import Any

from threadpoolctl import ThreadpoolController

from rs_gym._support import checks

_MOST_SUBMITTED = 512


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def use_one_blas_thread() -> None:
    """To start a worker process. Importing this module has loaded the BLAS that it limits."""
    _blas().limit(limits=1)


@contextmanager
def executor_or_threads(
    executor: Executor | None, workers: int | None = None, scheduler: str | None = None
) -> Iterator[Executor]:
    """The given executor, a Dask cluster, or else threads. Meanwhile BLAS uses only one."""
    with _blas().limit(limits=1):
        if executor is not None:
            yield checks.executor(executor)
        elif scheduler is not None:
            with dask_executor(scheduler) as cluster:
                yield cluster if workers is None else _AtMost(workers, cluster)
        else:
            with ThreadPoolExecutor(workers or core_count()) as threads:
                yield threads


class _AtMost(Executor):
    """Keeps no more than `count` tasks on an executor."""

    def __init__(self, count: int, executor: Executor):
        self._free, self._executor = Semaphore(count), executor

    def submit[Result](
        self, function: Callable[..., Result], /, *args: Any, **kwargs: Any
    ) -> Future[Result]:
        self._free.acquire()
        future = self._executor.submit(function, *args, **kwargs)
        future.add_done_callback(lambda _: self._free.release())
        return future


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """The workers of the Dask scheduler at `address`."""
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise ValueError("a scheduler needs Dask: pip install 'dask[distributed]'") from None
    with Client(address, timeout=10, set_as_default=False) as client:
        yield checks.executor(client)


def map_in_order[Task, Result](
    executor: Executor, function: Callable[[Task], Result], tasks: Iterable[Task]
) -> Iterator[Result]:
    """Like `Executor.map`, but with a bounded number of tasks and results held at once."""
    submitted: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            submitted.append(executor.submit(function, task))
            while submitted and (submitted[0].done() or len(submitted) >= _MOST_SUBMITTED):
                yield submitted.popleft().result()
        while submitted:
            yield submitted.popleft().result()
    finally:
        for future in submitted:
            future.cancel()
