"""Normal samples, around means that are drawn or given."""

from dataclasses import dataclass

import numpy as np

from rs_gym._support import Floats, Ints, Keys, randomness
from rs_gym.worlds.base import Instances, World


class _Normal(World):
    def draw(self, instances: Instances, alternatives: Ints) -> Floats:
        # numpy makes an array sooner than a kernel returns one.
        samples = np.empty(alternatives.shape)
        randomness.normal_samples(instances.keys, instances.cells, alternatives, samples)
        return samples


@dataclass(frozen=True, eq=False)
class DrawnMeans(_Normal):
    """Normal samples around means that each episode draws from a normal distribution."""

    mean: Floats
    var: Floats
    noise_var: Floats

    def instances(self, keys: Keys, labels: Ints) -> Instances:
        means = self.mean + np.sqrt(self.var) * randomness.standard_means(keys, labels.shape[1])
        return Instances.build(keys, labels, means, np.sqrt(self.noise_var))


@dataclass(frozen=True, eq=False)
class FixedMeans(_Normal):
    """Normal samples around given means."""

    means: Floats
    noise_var: Floats

    def instances(self, keys: Keys, labels: Ints) -> Instances:
        return Instances.build(keys, labels, self.means[labels], np.sqrt(self.noise_var)[labels])
