"""A training run's log for TensorBoard."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rs_gym._support import checks
from rs_gym.atomic import PathLike

_TAGS = {"pcs": "held_out/pcs", "gain": "held_out/gain_over_kg", "stderr": "held_out/gain_stderr"}


@contextmanager
def open_log(folder: PathLike | None, out: Path, first_step: int) -> Iterator[Any]:
    """A `SummaryWriter` in the subfolder named after `out`, or None without a folder.

    TensorBoard drops what a stopped run had logged there from `first_step` on.
    """
    if folder is None:
        yield None
        return
    try:
        from torch.utils.tensorboard import SummaryWriter
    except ImportError as error:
        raise ValueError("logging to TensorBoard needs it: pip install tensorboard") from error
    run = checks.path("tensorboard", folder) / out.stem
    run.mkdir(parents=True, exist_ok=True)
    with SummaryWriter(str(run), purge_step=first_step) as writer:
        yield writer


def log_round(writer: Any, entry: dict[str, Any], step: int) -> None:
    """One entry of the learning curve."""
    if writer is not None:
        for name, tag in _TAGS.items():
            writer.add_scalar(tag, entry[name], step)
        writer.flush()
