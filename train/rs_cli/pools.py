"""Where the runs are made."""

import multiprocessing
import os
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext

from rs_agents.study.executors import ignore_terminal
from rs_cli.simulators import Command, Function
from rs_train.workers import dask_executor


def pool_for(
    scheduler: str | None, workers: int | None, simulate: Command | Function
) -> AbstractContextManager[Executor | None]:
    if scheduler is not None:
        return dask_executor(scheduler)
    if workers is None or workers == 1:
        return nullcontext()
    return _threads(workers, simulate) if isinstance(simulate, Command) else processes(workers)


@contextmanager
def _threads(count: int, command: Command) -> Iterator[Executor]:
    shelter = command.sheltered() if os.name == "posix" else nullcontext()
    with ThreadPoolExecutor(count) as pool, shelter:
        yield pool


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker) as pool:
        try:
            yield pool
        except BaseException:  # the study has waited for all the runs that it wants
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _start_worker() -> None:
    """A terminal signals the workers too. They finish their runs, but do not outlive the study."""
    ignore_terminal()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
