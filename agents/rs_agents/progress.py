"""Progress bars on standard error."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

Track = Callable[[Iterable[Any], int, str], Iterable[Any]]


@contextmanager
def progress_bar(shown: bool, transient: bool = False) -> Iterator[Track]:
    """Gives `track(items, total, label)`, which passes the items on while a bar counts them."""
    if not shown:
        yield lambda items, total, label: items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    hidden = transient and not console.is_terminal  # it would leave an empty line in a log
    with Progress(
        console=console, transient=transient, redirect_stdout=False, disable=hidden
    ) as bars:
        yield lambda items, total, label: bars.track(items, total, description=escape(label))
