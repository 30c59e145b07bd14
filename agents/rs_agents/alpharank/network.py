"""What a network is to the policy and to training.

A forward pass uses only operators that numpy and torch share. So it is written once: decisions run
it on numpy, without importing torch, and training runs it on tensors.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rs_gym import Belief
from rs_gym._support import Floats, kernel

Weights = Mapping[str, Any]
Activation = Callable[[Any], Any]


def relu(x: Floats) -> Floats:
    """In place where `x` is contiguous, and several times faster than `np.maximum`."""
    flat = x.reshape(-1)
    _zero_negatives(flat)
    return flat.reshape(x.shape)


@kernel
def _zero_negatives(values: Floats) -> None:
    for c in range(values.size):
        # `max` would compile to a masked store, which is slow.
        values[c] = (values[c] + abs(values[c])) * np.float32(0.5)


class Network(ABC):
    """An architecture. Its dataclass fields are its settings; weights are passed in."""

    kind: str

    @abstractmethod
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Each weight's shape. Matrices are inputs x outputs."""

    @abstractmethod
    def inputs(self, belief: Belief) -> tuple[Floats, ...]:
        """Arrays with episodes along the last axis."""

    @abstractmethod
    def scores(self, weights: Weights, inputs: tuple[Any, ...], activate: Activation = relu) -> Any:
        """A logit for each action, of shape (alternatives, episodes)."""

    def from_version_1(self, arrays: Weights) -> dict[str, Floats]:
        return dict(arrays)

    def initial_weights(self, rng: np.random.Generator) -> dict[str, Floats]:
        return {
            name: rng.normal(0, shape[0] ** -0.5 * (len(shape) > 1), shape).astype(np.float32)
            for name, shape in self.shapes().items()
        }
