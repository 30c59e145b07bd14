"""Runs of a simulator: those to make, and those that have been made."""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rs_gym._support import Floats, Ints


class Runs(NamedTuple):
    """Runs to make. They are lists, since most simulators take one run at a time."""

    indices: Sequence[int]
    replications: Sequence[int]
    seeds: Sequence[int]

    def part(self, which: slice) -> Runs:
        return Runs(self.indices[which], self.replications[which], self.seeds[which])

    def where(self, marks: Iterable[bool]) -> Runs:
        places = [place for place, marked in enumerate(marks) if marked]
        return Runs(*([column[place] for place in places] for column in self))


class Results(NamedTuple):
    """Finished runs, with the user's indices and sign."""

    indices: Ints
    replications: Ints
    outputs: Floats


class ResultList:
    """Results as they come in, at 16 bytes each."""

    def __init__(self) -> None:
        self._indices, self._replications, self._outputs = array("i"), array("i"), array("d")

    def extend(
        self, indices: Iterable[int], replications: Iterable[int], outputs: Iterable[float]
    ) -> None:
        self._indices.extend(indices)
        self._replications.extend(replications)
        self._outputs.extend(outputs)

    def since(self, start: int = 0) -> Results:
        return Results(
            np.array(self._indices[start:], np.int64),
            np.array(self._replications[start:], np.int64),
            np.array(self._outputs[start:]),
        )


def run_keys(indices: Sequence[int] | Ints, replications: Sequence[int] | Ints) -> Ints:
    """One number for each run, to sort and search by."""
    return (np.asarray(indices, np.int64) << 31) + np.asarray(replications, np.int64)
