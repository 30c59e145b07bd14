"""Real studies, from a folder of .npz files."""

from functools import cache
from pathlib import Path

import numpy as np

from rs_gym._support import Floats


@cache
def read_studies(folder: Path) -> dict[str, Floats]:
    """Each file holds `outputs`, of rows x designs, and `minimize`. Larger is then better."""
    studies = {}
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as file:
            studies[path.stem] = file["outputs"].astype(float) * (-1 if file["minimize"] else 1)
    if not studies:
        raise FileNotFoundError(f"there are no .npz files in {folder}")
    return studies
