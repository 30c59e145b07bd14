"""Letting Ctrl-C, and a request to end, through only where they can lose nothing."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

TERMINAL_SIGNALS = [s for s in signal.Signals if s.name in ("SIGINT", "SIGHUP", "SIGBREAK")]


class Terminated(KeyboardInterrupt):
    """A signal asks the process to end, as at a job's time limit or when a terminal closes."""


class Interrupts:
    """Holds signals back while the books are being kept, so that they are never left half done."""

    def __init__(self) -> None:
        self.allowed = self._hung_up = False
        self._held: KeyboardInterrupt | None = None
        self._process = os.getpid()

    def _handle(self, number: int, frame: Any) -> None:
        name = signal.Signals(number).name
        if os.getpid() != self._process:  # a forked worker finishes its run
            return
        if name == "SIGHUP":
            if self._hung_up:  # the shell and the terminal each send one
                return
            self._hung_up = True
        self._held = KeyboardInterrupt() if name == "SIGINT" else Terminated(f"stopped by {name}")
        if self.allowed:
            self.raise_held()

    def raise_held(self) -> None:
        held, self._held = self._held, None
        if held is not None:
            self.allowed = False
            raise held

    def allow(self) -> None:
        self.allowed = True
        self.raise_held()

    @contextmanager
    def installed(self) -> Iterator[None]:
        before = _take_over([*TERMINAL_SIGNALS, signal.SIGTERM], self._handle)
        try:
            yield
        except Exception:
            self.raise_held()  # the likelier cause, since a signal may end a worker too
            raise
        finally:
            self.allowed = False
            for number, handler in before.items():
                signal.signal(number, handler)
        self.raise_held()


@contextmanager
def worker_finishing() -> Iterator[None]:
    """A pool's workers get the terminal's signals too. Only a second Ctrl-C may end their runs."""

    def note(number: int, frame: Any) -> None:
        if number == signal.SIGINT:
            signal.signal(number, before[number])

    before = _take_over(TERMINAL_SIGNALS, note)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _take_over(numbers: Iterable[int], handler: Callable[[int, Any], None]) -> dict[int, Any]:
    """The handlers that it replaces. It leaves alone a signal that the program handles or ignores,
    as under nohup."""
    usual = signal.default_int_handler, signal.SIG_DFL
    if threading.current_thread() is not threading.main_thread():
        return {}
    return {n: signal.signal(n, handler) for n in numbers if signal.getsignal(n) in usual}


def _let_a_pool_end_its_worker() -> None:
    if isinstance(getattr(signal.getsignal(signal.SIGTERM), "__self__", None), Interrupts):
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_let_a_pool_end_its_worker)
