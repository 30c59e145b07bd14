"""python -m rs_train.race OUT [--studies FOLDER]"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import typer

from rs_train.race.recipe import train_race
from rs_train.workers import core_count, use_one_blas_thread


def main(out: Path, studies: Path | None = None, effort: float = 1.0) -> None:
    """Train the weights of `race`. STUDIES is a folder of real ones, to tune the allocation on."""
    with ProcessPoolExecutor(core_count(), get_context("spawn"), use_one_blas_thread) as pool:
        train_race(out, pool, studies, effort)


if __name__ == "__main__":
    typer.run(main)
