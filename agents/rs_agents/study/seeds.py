"""The seeds that a study gives its simulator.

Simple generators carry a pattern in their seeds over to their first draws. So a run's number goes
through a permutation that the study's seed picks: a Feistel network on 32 bits, applied again until
the value is in range.
"""

from typing import Any

import numpy as np

from rs_gym._support import Ints, Keys, kernel, randomness

# Seeds are 1 to this. It is prime, so a design's own seeds differ even where the numbers wrap.
_COUNT = 2**31 - 19
_ROUNDS = 6


class Seeds:
    """With `common`, every design's k-th replication has the same one. `version` is a journal's.

    Attributes:
        shift: How far replication numbers are ahead of those in a version 1 journal.
    """

    def __init__(self, seed: int, n_designs: int, common: bool, version: int = 2):
        self._keys: Any = np.random.SeedSequence(seed).generate_state(_ROUNDS, np.uint64)
        self._n_designs, self.common, self._version = n_designs, common, version
        self.shift = 0

    def of(self, indices: Ints, replications: Ints) -> Ints:
        replications = replications - self.shift
        if not self.common:
            replications = replications * self._n_designs + indices
        if self._version == 1:
            return randomness.simulator_seeds(self._keys[0], replications)
        return _shuffled(self._keys, replications)


@kernel
def _shuffled(keys: Keys, numbers: Ints) -> Ints:
    seeds = np.empty(numbers.size, np.int64)
    for k in range(numbers.size):
        value = numbers[k] % _COUNT
        while True:
            left, right = value >> 16, value & 0xFFFF
            for key in keys:
                mixed = (key + np.uint64(right)) * np.uint64(0xBF58476D1CE4E5B9)
                mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
                left, right = right, left ^ np.int64(mixed >> np.uint64(48))
            value = left << 16 | right
            if value < _COUNT:
                break
        seeds[k] = value + 1
    return seeds
