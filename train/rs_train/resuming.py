"""Whether a training run goes on from a checkpoint."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rs_gym.atomic import check_not_journal, locked


@contextmanager
def claimed(out: Path, overwrite: bool) -> Iterator[Path]:
    """Keep other runs from `out`, and give the checkpoint that lies beside it until the run ends.

    Without a checkpoint, an existing `out` is another run's.
    """
    lock = locked(out)
    try:
        check_not_journal(out)
        checkpoint = out.with_name(f"{out.name}.checkpoint")
        if out.exists() and not checkpoint.exists() and not overwrite:
            raise FileExistsError(f"{out} exists: choose another file, or pass --overwrite")
        yield checkpoint
    finally:
        lock.release()


def as_stored(recipe: dict[str, Any]) -> dict[str, Any]:
    return json.loads(json.dumps(recipe, default=repr))


def check_same_recipe(path: Path, stored: Any, recipe: dict[str, Any]) -> None:
    if stored != recipe:
        raise ValueError(
            f"{path} is the checkpoint of a run with other settings: repeat that run's command, "
            "choose another output file, or delete the checkpoint"
        )
