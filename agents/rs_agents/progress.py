"""Progress bars on standard error."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

Track = Callable[[Iterable[Any], int, str], Iterable[Any]]

_DELAY_SECONDS = 2.0


@contextmanager
def progress_bar(shown: bool, transient: bool = False) -> Iterator[Track]:
    """Gives `track(items, total, label)`, which passes the items on while a bar counts them."""
    if not shown:
        yield lambda items, total, label: items
        return
    from rich.markup import escape

    with _bars(transient) as bars:
        yield lambda items, total, label: bars.track(items, total, description=escape(label))


@contextmanager
def delayed_progress(shown: bool, total: int, label: str) -> Iterator[Callable[[int], None]]:
    """Gives `show(completed)`. The bar appears only once the work has proved to be long."""
    next_time = time.monotonic() + _DELAY_SECONDS if shown else float("inf")
    bars: Any = None
    latest = 0

    def show(completed: int) -> None:
        nonlocal bars, next_time, latest
        latest = completed
        if time.monotonic() >= next_time:
            if bars is None:
                bars = stack.enter_context(_bars(transient=False))
                bars.add_task(label, total=total)
                stack.callback(lambda: bars.update(bars.task_ids[0], completed=latest))
            bars.update(bars.task_ids[0], completed=completed)
            next_time = time.monotonic() + 0.1

    with ExitStack() as stack:
        yield show


def _bars(transient: bool) -> Any:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    hidden = transient and not console.is_terminal  # it would leave an empty line in a log
    return Progress(console=console, transient=transient, redirect_stdout=False, disable=hidden)
