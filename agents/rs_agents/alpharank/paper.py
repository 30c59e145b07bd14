"""The published network: one multilayer perceptron over the whole observation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rs_agents.alpharank.features import ranks
from rs_agents.alpharank.network import Activation, Network, Weights, relu
from rs_gym import Belief
from rs_gym._support import checks
from rs_gym._support.arrays import Floats

_WIDTH, _DEPTH = 64, 3
_BLOCKS = 7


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
        sizes = [_BLOCKS * self.n_alternatives + 1, *[_WIDTH] * _DEPTH, self.n_alternatives]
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
        mask = belief.mask.T
        mean, var, noise = belief.posterior_mean.T, belief.posterior_var.T, belief.noise_var.T
        size = mask.sum(axis=0)
        top_mean = belief.leaders()[1]
        centre = (mean * mask).sum(axis=0) / size
        typical_var = (var * mask).sum(axis=0) / size
        typical_noise = (noise * mask).sum(axis=0) / size
        shown_var = belief.sample_var.T if belief.noise_known else noise
        spread = np.sqrt(((mean - centre) ** 2 * mask).sum(axis=0) / size + 1e-4 * typical_var)

        inputs = np.zeros((_BLOCKS * self.n_alternatives + 1, belief.n_episodes), np.float32)
        blocks = inputs[:-1].reshape(_BLOCKS, self.n_alternatives, -1)[:, :n]
        blocks[0] = (belief.sample_mean.T - centre) / np.sqrt(typical_noise) / 2
        blocks[1] = np.log1p(shown_var / typical_noise) / 2
        blocks[2] = (mean - centre) / spread
        blocks[3] = 2 * np.log(var / typical_var)
        blocks[4] = 2 / (1 + ranks(belief))
        blocks[5] = np.log1p(np.abs(top_mean - mean) / np.sqrt(var))
        blocks[6] = 1
        blocks *= mask
        inputs[-1] = belief.remaining / self.budget_scale
        return inputs, np.where(mask, 0, -1e9).astype(np.float32)

    def scores(self, weights: Weights, inputs: tuple[Any, ...], activate: Activation = relu) -> Any:
        hidden, padding = inputs[0].T, inputs[1]
        for layer in range(_DEPTH):
            hidden = activate(hidden @ weights[f"weight{layer}"] + weights[f"bias{layer}"])
        outputs = hidden @ weights[f"weight{_DEPTH}"] + weights[f"bias{_DEPTH}"]
        return outputs.T[: len(padding)] + padding
