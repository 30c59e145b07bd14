"""Samples from a table of replications."""

import numpy as np

from rs_gym._support import Floats, Ints, Keys, randomness
from rs_gym.worlds.base import Instances, World


class Replications(World):
    """Rows of a table, drawn with replacement. The truth is its column means; NaN is missing."""

    def __init__(self, table: Floats):
        self.table = np.ascontiguousarray(table)
        # Sorted, so that columns with the same values in another order tie exactly.
        self.means = np.nanmean(np.sort(table, axis=0), axis=0)

    def instances(self, keys: Keys, labels: Ints) -> Instances:
        return Instances.build(keys, labels, self.means[labels])

    def draw(self, instances: Instances, alternatives: Ints) -> Floats:
        return randomness.table_samples(
            instances.keys, instances.taken, instances.labels, self.table, alternatives
        )
