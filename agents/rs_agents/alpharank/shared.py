"""Our network: the same weights for every alternative, so that one file serves any N."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rs_agents.alpharank import stopping
from rs_agents.alpharank.network import Activation, Network, Weights, relu
from rs_agents.encoders.context import N_INPUTS, Context, is_general, network_inputs
from rs_agents.encoders.ratios import N_POOLS
from rs_gym import Belief, posterior_pcs
from rs_gym._support import Bools, Floats

_SECOND = "general_"


@dataclass(frozen=True)
class SharedNetwork(Network):
    """Three layers on each alternative's features. The second also sees the first's pooled outputs
    over the leader, its rivals and all alternatives.

    Attributes:
        second_set: Whether all but the plain problem have weights of their own. Their gradients are
            so much noisier that sharing would cost the plain problem most of its lead over KG.
    """

    width: int = 32
    second_set: bool = False
    kind = "shared"

    def shapes(self) -> dict[str, tuple[int, ...]]:
        first = self._shapes_of_a_set()
        second = {_SECOND + name: shape for name, shape in first.items() if self.second_set}
        return first | second | stopping.SHAPES

    def _shapes_of_a_set(self) -> dict[str, tuple[int, ...]]:
        width = self.width
        return {
            "embed": (N_INPUTS, width),
            "own": (width, width),
            "context": (N_POOLS * width, width),
            "context_bias": (width,),
            "mix": (width, width),
            "score": (width, 1),
            "direct": (N_INPUTS, 1),
            "value_context": (N_POOLS * width, width),
            "value_pcs": (2, width),
            "value_mix": (width, width),
            "value_out": (width, 1),
        }

    def initial_weights(self, rng: np.random.Generator) -> dict[str, Floats]:
        weights = super().initial_weights(rng)
        weights["value_out"][:] = 0  # until it is fitted, the value is today's PCS
        weights["stop_out"][:] = 0  # and the stop is the default rule's
        return weights

    def from_version_1(self, arrays: Weights) -> dict[str, Floats]:
        """Weights that act as these did. They lacked the context inputs and the learned stop."""
        fresh = self.initial_weights(np.random.default_rng(0))
        return {name: fresh[name] for name in stopping.SHAPES} | {
            name: with_context_rows(name, array) for name, array in arrays.items()
        }

    def with_second_set(self, weights: Weights) -> tuple[Self, dict[str, Floats]]:
        """A new one starts as a copy of the first."""
        copies = {_SECOND + name: weights[name].copy() for name in self._shapes_of_a_set()}
        return replace(self, second_set=True), {**copies, **weights}

    def inputs(self, belief: Belief) -> tuple[Any, ...]:
        return *network_inputs(belief), is_general(belief)

    def scores(self, weights: Weights, inputs: tuple[Any, ...], activate: Activation = relu) -> Any:
        features = inputs[0].reshape(N_INPUTS, -1).T

        def score(own: Weights) -> Any:
            hidden = activate(self._hidden(own, inputs, activate) @ own["mix"])
            return (hidden @ own["score"] + features @ own["direct"]).reshape(inputs[0].shape[1:])

        return self._by_set(score, weights, inputs[2])

    def value_inputs(self, weights: Weights, belief: Belief) -> tuple[Any, Floats, Bools]:
        """The pooled second layer, the logit of today's PCS beside a 1, and which set is used."""
        inputs = self.inputs(belief)
        pcs = posterior_pcs(belief).clip(1e-6, 1 - 1e-6)
        logit = np.column_stack([np.log(pcs / (1 - pcs)), np.ones_like(pcs)]).astype(np.float32)

        def pooled(own: Weights) -> Any:
            return self._pool(self._hidden(own, inputs, relu), inputs[1]).T

        return self._by_set(pooled, weights, inputs[2]).T, logit, inputs[2]

    def value_logit(
        self, weights: Weights, pooled: Any, pcs: Any, general: Any, activate: Activation = relu
    ) -> Any:
        """The logit of the PCS that the network will end with: today's, plus a correction."""

        def correction(own: Weights) -> Any:
            hidden = activate(pooled @ own["value_context"] + pcs @ own["value_pcs"])
            return (activate(hidden @ own["value_mix"]) @ own["value_out"])[:, 0]

        return pcs[:, 0] + self._by_set(correction, weights, general)

    def _by_set(self, output: Callable[[Weights], Any], weights: Weights, general: Any) -> Any:
        """`output` has the episodes along its last axis."""
        if not self.second_set or not general.any():
            return output(weights)
        second = output({name: weights[_SECOND + name] for name in self._shapes_of_a_set()})
        return second if general.all() else general * second + ~general * output(weights)

    def _hidden(self, weights: Weights, inputs: tuple[Any, ...], activate: Activation) -> Any:
        features, pools, _ = inputs
        first = activate(features.reshape(N_INPUTS, -1).T @ weights["embed"])
        context = self._pool(first, pools) @ weights["context"] + weights["context_bias"]
        own = (first @ weights["own"]).reshape(*features.shape[1:], self.width)
        own += context
        return activate(own).reshape(-1, self.width)

    def _pool(self, hidden: Any, pools: Any) -> Any:
        _, n_alternatives, n_episodes = pools.shape
        by_episode = hidden.reshape(n_alternatives, n_episodes, self.width).swapaxes(0, 1)
        # Flattening makes a contiguous copy, which the batched product needs to be fast.
        flat = pools.reshape(-1, n_episodes).T.reshape(-1)
        return (flat.reshape(n_episodes, N_POOLS, -1) @ by_episode).reshape(n_episodes, -1)


def with_context_rows(name: str, array: Floats) -> Floats:
    """An array of version 1 for the weight `name`, with zeros for the inputs that it lacked."""
    if name not in ("embed", "direct") or array.ndim != 2:
        return array
    return np.pad(array, ((0, len(Context)), (0, 0)))
