"""Every sample of a batch of episodes, with its alternative and replication number."""

import numpy as np

from rs_gym._support.arrays import Floats, Ints
from rs_gym._support.compiling import kernel


class SampleLog:
    """Arrays of shape (episodes, capacity), of which each episode has filled `lengths[episode]`."""

    def __init__(self, n_episodes: int, n_alternatives: int):
        self.n_alternatives = n_alternatives
        self.alternatives = np.empty((n_episodes, 0), np.int32)
        self.replications = np.empty((n_episodes, 0), np.int32)
        self.samples = np.empty((n_episodes, 0))
        self.lengths = np.zeros(n_episodes, np.int64)
        self._counts = np.zeros((n_episodes, n_alternatives), np.int32)
        self._most = 0

    def add(self, alternatives: Ints, samples: Floats, replications: Ints | None = None) -> None:
        """Take arrays of shape (samples, episodes), as `Procedure.tell` does."""
        if self._most + len(samples) > self.samples.shape[1]:
            more = ((0, 0), (0, max(len(samples), self._most)))
            self.alternatives = np.pad(self.alternatives, more)
            self.replications = np.pad(self.replications, more)
            self.samples = np.pad(self.samples, more)
        if replications is None:
            replications = _number_in_order(alternatives, self._counts)
        log = (self.alternatives, self.replications, self.samples, self.lengths)
        self._most = _append(alternatives, replications, samples, *log)


@kernel
def _number_in_order(alternatives: Ints, counts: Ints) -> Ints:
    """Each sample's number among its alternative's, going on from `counts`, which it advances."""
    numbers = np.zeros(alternatives.shape, np.int64)
    for k in range(alternatives.shape[0]):
        for e in range(alternatives.shape[1]):
            i = alternatives[k, e]
            if i >= 0:
                numbers[k, e] = counts[e, i]
                counts[e, i] += 1
    return numbers


@kernel
def _append(
    alternatives: Ints,
    replications: Ints,
    samples: Floats,
    logged_alternatives: Ints,
    logged_replications: Ints,
    logged_samples: Floats,
    lengths: Ints,
) -> int:
    longest = 0
    for e in range(alternatives.shape[1]):
        for k in range(alternatives.shape[0]):
            if alternatives[k, e] >= 0:
                logged_alternatives[e, lengths[e]] = alternatives[k, e]
                logged_replications[e, lengths[e]] = replications[k, e]
                logged_samples[e, lengths[e]] = samples[k, e]
                lengths[e] += 1
        longest = max(longest, lengths[e])
    return longest
