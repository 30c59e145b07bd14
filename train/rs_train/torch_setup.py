"""Choosing torch's device and threads."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


def checked_device(device: str) -> str:
    try:
        torch.zeros(1, dtype=torch.float64, device=device).cpu()
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        reason = str(error).splitlines()[0]
        raise ValueError(f"device {device!r} cannot be used here ({reason}): try cpu") from None
    return device


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Our networks are too small to split an operation over cores; whole batches are split."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
