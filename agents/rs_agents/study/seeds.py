"""The seeds that a study gives its simulator."""

import numpy as np

from rs_gym._support import Ints, randomness


class Seeds:
    """With `common`, every design's k-th replication has the same one."""

    def __init__(self, seed: int, n_designs: int, common: bool):
        self._key = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
        self._n_designs, self.common = n_designs, common

    def of(self, indices: Ints, replications: Ints) -> Ints:
        if not self.common:
            replications = replications * self._n_designs + indices
        return randomness.simulator_seeds(self._key, replications)
