"""Our network: the same weights for every alternative, so that one file serves any N."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rs_agents.alpharank.network import Activation, Network, Weights, relu
from rs_agents.encoders.ratios import N_FEATURES, N_POOLS, ratio_features
from rs_gym import Belief, posterior_pcs
from rs_gym._support import Floats


@dataclass(frozen=True)
class SharedNetwork(Network):
    """Three layers on each alternative's features. The second also sees the first's pooled outputs
    over the leader, its rivals and all alternatives."""

    width: int = 32
    kind = "shared"

    def shapes(self) -> dict[str, tuple[int, ...]]:
        width = self.width
        return {
            "embed": (N_FEATURES, width),
            "own": (width, width),
            "context": (N_POOLS * width, width),
            "context_bias": (width,),
            "mix": (width, width),
            "score": (width, 1),
            "direct": (N_FEATURES, 1),
            "value_context": (N_POOLS * width, width),
            "value_pcs": (2, width),
            "value_mix": (width, width),
            "value_out": (width, 1),
        }

    def initial_weights(self, rng: np.random.Generator) -> dict[str, Floats]:
        weights = super().initial_weights(rng)
        weights["value_out"][:] = 0  # until it is fitted, the value is today's PCS
        return weights

    def inputs(self, belief: Belief) -> tuple[Floats, ...]:
        return ratio_features(belief)

    def scores(self, weights: Weights, inputs: tuple[Any, ...], activate: Activation = relu) -> Any:
        features = inputs[0].reshape(N_FEATURES, -1).T
        hidden = activate(self._hidden(weights, inputs, activate) @ weights["mix"])
        scores = hidden @ weights["score"] + features @ weights["direct"]
        return scores.reshape(inputs[0].shape[1:])

    def value_inputs(self, weights: Weights, belief: Belief) -> tuple[Floats, Floats]:
        """The pooled second layer, and the logit of today's PCS beside a 1."""
        inputs = self.inputs(belief)
        pcs = posterior_pcs(belief).clip(1e-6, 1 - 1e-6)
        logit = np.column_stack([np.log(pcs / (1 - pcs)), np.ones_like(pcs)]).astype(np.float32)
        return self._pool(self._hidden(weights, inputs, relu), inputs[1]), logit

    def value_logit(
        self, weights: Weights, pooled: Any, pcs: Any, activate: Activation = relu
    ) -> Any:
        """The logit of the PCS that the network will end with: today's, plus a correction."""
        hidden = activate(pooled @ weights["value_context"] + pcs @ weights["value_pcs"])
        return pcs[:, 0] + (activate(hidden @ weights["value_mix"]) @ weights["value_out"])[:, 0]

    def _hidden(self, weights: Weights, inputs: tuple[Any, ...], activate: Activation) -> Any:
        features, pools = inputs
        first = activate(features.reshape(N_FEATURES, -1).T @ weights["embed"])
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
