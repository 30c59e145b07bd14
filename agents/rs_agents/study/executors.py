"""What `Executor` has no public way to say or do, for the standard library's and for Dask's."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from rs_agents.study.interrupts import TERMINAL_SIGNALS

_usual_handlers: dict[int, Any] = {}  # in a worker


def dask_client(executor: Any) -> Any:
    return getattr(executor, "_client", None)


def count_workers(executor: Any) -> int:
    if client := dask_client(executor):
        return max(sum(client.nthreads().values()), 1)
    return getattr(executor, "_max_workers", None) or os.cpu_count() or 1


@contextmanager
def sheltered(executor: Any) -> Iterator[None]:
    """A local Dask cluster shares our terminal, whose Ctrl-C would end its workers in mid-run."""
    client = dask_client(executor)
    if type(getattr(client, "cluster", None)).__name__ != "LocalCluster":
        yield
        return
    client.run(ignore_terminal)
    try:
        yield
    finally:
        with suppress(OSError):
            client.run(_heed_terminal, on_error="ignore")


def ignore_terminal() -> None:
    """With a handler, since the programs that a simulator starts would inherit SIG_IGN."""
    if threading.current_thread() is threading.main_thread():
        for number in TERMINAL_SIGNALS:
            _usual_handlers.setdefault(number, signal.signal(number, lambda *_: None))


def _heed_terminal() -> None:
    while _usual_handlers:
        signal.signal(*_usual_handlers.popitem())
