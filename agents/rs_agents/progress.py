"""Progress bars on standard error."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

Track = Callable[[Iterable[Any], int, str], Iterable[Any]]


@contextmanager
def progress_bar(shown: bool) -> Iterator[Track]:
    """Gives `track(items, total, label)`, which passes the items on while a bar counts them."""
    if not shown:
        yield lambda items, total, label: items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), redirect_stdout=False) as bars:
        yield lambda items, total, label: bars.track(items, total, description=escape(label))
