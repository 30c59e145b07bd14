"""Samples of 0 or 1, at rates that are drawn or given. When minimising they are 0 or −1."""

from dataclasses import dataclass

import numpy as np

from rs_gym._support import Floats, Ints, Keys, randomness
from rs_gym.worlds.base import Instances, World


@dataclass(frozen=True, eq=False)
class _Bernoulli(World):
    sign: float

    def _with_rates(self, keys: Keys, labels: Ints, rates: Floats) -> Instances:
        return Instances.build(keys, labels, self.sign * rates, np.sqrt(rates * (1 - rates)))

    def draw(self, instances: Instances, alternatives: Ints) -> Floats:
        samples, lower = np.empty(alternatives.shape), min(self.sign, 0.0)
        randomness.bernoulli_samples(instances.keys, instances.cells, alternatives, lower, samples)
        return samples


@dataclass(frozen=True, eq=False)
class DrawnRates(_Bernoulli):
    """Rates that each episode draws from a Beta distribution with this mean and variance."""

    mean: Floats
    var: Floats

    def instances(self, keys: Keys, labels: Ints) -> Instances:
        worth = np.broadcast_to(self.mean * (1 - self.mean) / self.var - 1, labels.shape)
        rates = randomness.beta_means(keys, worth * self.mean, worth * (1 - self.mean))
        return self._with_rates(keys, labels, rates)


@dataclass(frozen=True, eq=False)
class FixedRates(_Bernoulli):
    rates: Floats

    def instances(self, keys: Keys, labels: Ints) -> Instances:
        return self._with_rates(keys, labels, self.rates[labels])
