"""The published network: one multilayer perceptron over the whole observation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rs_agents.alpharank.network import Activation, Network, Weights, relu
from rs_agents.encoders.normalised import Normalised
from rs_gym import Belief
from rs_gym._support import Floats, checks

_WIDTH, _DEPTH = 64, 3
_ENCODER = Normalised()


@dataclass(frozen=True)
class PaperNetwork(Network):
    """The 4N+1 observation, three hidden layers of 64 with ReLU, and N outputs.

    Inputs are normalised, and joined by each alternative's rank, its gap to the leader, and a mask.
    A smaller problem is padded with zeros.

    Attributes:
        budget_scale: What the samples left are divided by.
    """

    n_alternatives: int
    budget_scale: float
    kind = "paper"

    def __post_init__(self) -> None:
        checks.real_number("budget_scale", self.budget_scale, 1)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        sizes = [_ENCODER.size(self.n_alternatives), *[_WIDTH] * _DEPTH, self.n_alternatives]
        shapes: dict[str, tuple[int, ...]] = {}
        for layer in range(_DEPTH + 1):
            shapes[f"weight{layer}"] = (sizes[layer], sizes[layer + 1])
            shapes[f"bias{layer}"] = (sizes[layer + 1],)
        return shapes

    def inputs(self, belief: Belief) -> tuple[Floats, ...]:
        n = belief.n_alternatives
        if n > self.n_alternatives:
            raise ValueError(
                f"these weights serve up to {self.n_alternatives} alternatives, and the problem "
                f"has {n}: train others with `rs-gym train alpharank --network paper`"
            )
        inputs = _ENCODER.observations(belief, self.n_alternatives).T
        inputs[-1] /= self.budget_scale
        return inputs.astype(np.float32), np.where(belief.mask.T, 0, -1e9).astype(np.float32)

    def scores(self, weights: Weights, inputs: tuple[Any, ...], activate: Activation = relu) -> Any:
        hidden, padding = inputs[0].T, inputs[1]
        for layer in range(_DEPTH):
            hidden = activate(hidden @ weights[f"weight{layer}"] + weights[f"bias{layer}"])
        outputs = hidden @ weights[f"weight{_DEPTH}"] + weights[f"bias{_DEPTH}"]
        return outputs.T[: len(padding)] + padding
