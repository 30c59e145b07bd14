"""Optimal computing budget allocation (Chen, Lin, Yücesan and Chick, 2000).

Weights are Iᵢ = sᵢ²/dᵢ² and I_b = s_b √(Σ Iᵢ²/sᵢ²). Sample the one furthest below its share.
"""

import math

import numpy as np

from rs_agents.rules.shares import ShareRule
from rs_gym import Belief
from rs_gym._support import Bools, Floats, batch_kernel
from rs_gym._support.vectormath import squared_gap
from rs_gym.beliefs.leading import Leaders


@batch_kernel
def _weights(
    mean: Floats, noise: Floats, mask: Bools, leaders: Leaders, n_episodes: int = 1
) -> Floats:
    n_alternatives, (leader, top_mean, top_var) = len(mean), leaders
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


class OCBA(ShareRule):
    name = "ocba"

    def weights(self, mean: Floats, noise: Floats, belief: Belief) -> Floats:
        return _weights(mean, noise, belief.mask.T, belief.leaders())
