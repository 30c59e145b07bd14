"""Letting Ctrl-C through only where it can lose nothing."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class CtrlC:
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
        """Guards SIGTERM too, where the program has made that raise `KeyboardInterrupt`."""
        ours = [
            number
            for number in (signal.SIGINT, signal.SIGTERM)
            if signal.getsignal(number) is signal.default_int_handler
            and threading.current_thread() is threading.main_thread()
        ]
        for number in ours:
            signal.signal(number, self._handle)
        try:
            yield
        finally:
            for number in ours:
                signal.signal(number, signal.default_int_handler)
