"""The one record of a study's samples. All else is derived from it."""

from collections.abc import Sequence

import numpy as np

from rs_gym._support import Floats, Ints, kernel


class SampleLog:
    """The samples of a batch of episodes, in the order that they came, at 16 bytes each.

    A sample's cell is its alternative x the number of episodes + its episode, so in a batch of one
    it is the alternative. Samples of an episode that have one replication number shared a row:
    a seed, or a row of the user's table.

    Attributes:
        paired: The replication numbers that are rows. Samples with others shared nothing.
        given_rows: Those numbered below this came from the user's table.
    """

    def __init__(self) -> None:
        self.size = self.given_rows = 0
        self.paired = range(2**31)
        self._columns: list[np.ndarray] = [np.empty(0, t) for t in (np.int32, np.int32, float)]

    def add(self, *columns: Sequence[float] | Ints | Floats) -> None:
        """Append cells, replication numbers and samples."""
        end = self.size + len(columns[0])
        if end > len(self._columns[0]):
            room = max(end, 256)
            self._columns = [np.append(old, np.empty(room, old.dtype)) for old in self._columns]
        for kept, new in zip(self._columns, columns, strict=True):
            kept[self.size : end] = new
        self.size = end

    def since(self, start: int = 0) -> tuple[Ints, Ints, Floats]:
        """Views of the cells, replication numbers and samples."""
        cells, replications, samples = self._columns
        return cells[start : self.size], replications[start : self.size], samples[start : self.size]


@kernel
def next_replications(cells: Ints, following: Ints) -> Ints:
    """A number for each of these samples, going on from `following`, which it advances."""
    numbers = np.empty(cells.size, np.int64)
    for k in range(cells.size):
        numbers[k] = following[cells[k]]
        following[cells[k]] += 1
    return numbers
