"""Training SB3 models side by side, one to a core. Finished ones are kept in out/models."""

import hashlib
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from publishing import OUT

from rs_train.sb3.training import train_sb3
from rs_train.torch_setup import one_torch_thread
from rs_train.workers import core_count


def _train(recipe):
    path = OUT / "models" / f"{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}.zip"
    if not path.exists() or path.with_suffix(".zip.checkpoint").exists():
        with one_torch_thread():
            train_sb3(recipe, path)
    return f"sb3:{recipe.algorithm}:{path}"


def trained(recipes):
    """The agent spec of each recipe's model."""
    with ProcessPoolExecutor(core_count(), get_context("spawn")) as pool:
        return list(pool.map(_train, recipes))
