"""Handing over what a command has worked for, whatever becomes of the terminal."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rs_agents import Selector
from rs_agents.study.interrupts import Interrupts, Terminated


def deliver(text: str, *outputs: tuple[Path | None, Callable[[Path], object]]) -> None:
    """Save each output that has a path, and then print. A failure of one stops no other."""
    with ExitStack() as steps:  # it takes them last first
        steps.callback(print, text, flush=True)
        steps.enter_context(Interrupts().installed())
        for path, save in reversed(outputs):
            if path is not None:
                steps.callback(save, path)


@contextmanager
def keeping_samples(selector: Selector) -> Iterator[None]:
    """However this ends early, the samples are left in a journal."""
    before = selector.spent
    try:
        yield
    except BaseException as error:
        lines = [str(error)] if isinstance(error, Terminated) else []
        if selector.spent > before or (before and hasattr(error, "selector")):
            with Interrupts().installed():
                journal = shlex.quote(str(selector.rescue()))
            lines.append(
                f"The {selector.spent} samples so far are kept. To go on, repeat the command with "
                f"--journal {journal}"
            )
        with suppress(OSError):
            sys.stderr.writelines(f"{line}\n" for line in lines)
        raise
