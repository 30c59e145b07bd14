"""Whether a training run goes on from a checkpoint."""

import json
from pathlib import Path
from typing import Any


def checkpoint_path(out: Path, overwrite: bool) -> Path:
    """It lies beside `out` until the run ends. Without one, an existing `out` is another run's."""
    path = out.with_name(f"{out.name}.checkpoint")
    if out.exists() and not path.exists() and not overwrite:
        raise FileExistsError(f"{out} exists: choose another file, or pass --overwrite")
    return path


def as_stored(recipe: dict[str, Any]) -> dict[str, Any]:
    return json.loads(json.dumps(recipe, default=repr))


def check_same_recipe(path: Path, stored: Any, recipe: dict[str, Any]) -> None:
    if stored != recipe:
        raise ValueError(
            f"{path} is the checkpoint of a run with other settings: repeat that run's command, "
            "choose another output file, or delete the checkpoint"
        )
