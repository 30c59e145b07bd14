"""A world, and the hidden instances that it makes.

Everything here has the inside sign: larger is better.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rs_gym._support import Floats, Ints, Keys, randomness


@dataclass
class Instances:
    """The hidden state of a batch of episodes. No agent is given one.

    Attributes:
        keys: What each episode's draws derive from.
        labels: The user's index of each alternative, shape (episodes, alternatives).
        cells: For each episode and alternative: samples taken, true mean, and noise standard
            deviation, side by side so that a draw reads one cache line. Unknown values are NaN.
    """

    keys: Keys
    labels: Ints
    cells: Floats

    @classmethod
    def build(cls, keys: Keys, labels: Ints, means: Any, noise_sd: Any = np.nan) -> Self:
        cells = np.zeros((*labels.shape, 3))
        cells[..., 1], cells[..., 2] = means, noise_sd
        return cls(keys, labels, cells)

    @property
    def taken(self) -> Floats:
        return self.cells[..., 0]

    @property
    def true_means(self) -> Floats:
        return self.cells[..., 1]

    @property
    def noise_sd(self) -> Floats:
        return self.cells[..., 2]

    def tie_breaks(self) -> Floats:
        return randomness.uniforms(self.keys, randomness.Purpose.TIE_BREAK.value, 1)[:, 0]

    def take(self, episodes: Ints) -> Self:
        return type(self)(
            self.keys[episodes], self.labels.take(episodes, 0), self.cells.take(episodes, 0)
        )

    def put(self, episodes: Ints, other: Instances, sources: Ints) -> None:
        self.keys[episodes] = other.keys[sources]
        self.labels[episodes] = other.labels.take(sources, 0)
        self.cells[episodes] = other.cells.take(sources, 0)


class World(ABC):
    """What answers samples. Copies of an environment share one, so it holds no episode's state."""

    knows_truth = True

    @abstractmethod
    def instances(self, keys: Keys, labels: Ints) -> Instances:
        """New episodes, in which alternative i is the user's design `labels[:, i]`."""

    @abstractmethod
    def draw(self, instances: Instances, alternatives: Ints) -> Floats:
        """The next samples, of shape (samples, episodes) like `alternatives`; −1 asks for none."""

    def __deepcopy__(self, memo: Any) -> Self:
        return self
