"""A table of replications: rows are replications and columns are designs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rs_gym._support import checks
from rs_gym._support.arrays import Floats


@dataclass(frozen=True, eq=False)
class Table:
    """Replications, with NaN for a missing one, and the designs' names if they have any.

    Attributes:
        paired: Whether the samples in a row shared their seed or item.
        parameters: The columns that identified the designs, if any, with each design's cell.
        description: How the source was read, and what was left out.
    """

    values: Floats
    names: tuple[str, ...] | None = None
    paired: bool = True
    parameters: dict[str, list[str]] | None = None
    description: str = ""

    def __post_init__(self) -> None:
        values = self.values
        if values.ndim != 2 or values.size == 0:
            raise ValueError(
                "replications must be a table with a row for each replication and a column for "
                f"each design; got shape {values.shape}"
            )
        sizes = np.fmax(np.fmax.reduce(values, dtype=float), -np.fmin.reduce(values, dtype=float))
        if (sizes > checks.MAX_MAGNITUDE).any():
            row, column = np.argwhere(np.abs(values) > checks.MAX_MAGNITUDE)[0]
            raise ValueError(
                f"replications must be finite (within ±{checks.MAX_MAGNITUDE:g}); replication "
                f"{row} of design {self._name(column)} is {values[row, column]}"
            )
        if (empty := np.isnan(sizes)).any():
            raise ValueError(f"design {self._name(empty.argmax())} has no replications")

    def _name(self, column: Any) -> str:
        return repr(self.names[column]) if self.names else str(column)
