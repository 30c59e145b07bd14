"""Optimal computing budget allocation (Chen, Lin, Yücesan and Chick, 2000).

Weights are Iᵢ = sᵢ²/dᵢ² and I_b = s_b √(Σ Iᵢ²/sᵢ²). Sample the one furthest below its share.
"""

import math

import numpy as np

from rs_agents.argmax import furthest_below_share
from rs_agents.policy import Policy
from rs_gym import Belief
from rs_gym._support.arrays import Bools, Floats, Ints
from rs_gym._support.compiling import batch_kernel
from rs_gym._support.vectormath import squared_gap


@batch_kernel
def ocba_weights(
    mean: Floats,
    noise: Floats,
    mask: Bools,
    leader: Ints,
    top_mean: Floats,
    top_var: Floats,
    n_episodes: int = 1,
) -> Floats:
    n_alternatives = len(mean)
    weights, squares = np.empty_like(mean), np.zeros(n_episodes)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            inverse = 1 / squared_gap(top_mean[e], mean[i, e], top_var[e])
            weight = noise[i, e] * inverse if mask[i, e] & (i != leader[e]) else 0.0
            weights[i, e] = weight
            squares[e] += weight * inverse
    for e in range(n_episodes):
        weights[leader[e], e] = math.sqrt(noise[leader[e], e] * squares[e])
    return weights


class OCBA(Policy):
    name = "ocba"
    plans_for_budget = False

    def act(self, belief: Belief) -> Ints:
        mask = belief.mask.T
        weights = ocba_weights(belief.posterior_mean.T, belief.noise_var.T, mask, *belief.leaders())
        return furthest_below_share(weights, belief.counts.T, mask)
