"""The static optimal shares (Glynn and Juneja, 2004), from the current estimates.

The shares w satisfy w_b²/s_b² = Σ wᵢ²/sᵢ², with dᵢ²/(sᵢ²/wᵢ + s_b²/w_b) equal for all i ≠ b. With
w_b = 1 and that common rate 1/y, wᵢ = sᵢ²/(dᵢ² y − s_b²), which leaves one equation in y:
h(y) = (s_b² Σ wᵢ²/sᵢ²)^−½ = 1. h is concave and rising, so Newton's method converges from the left.
Sample the alternative furthest below its share.
"""

import math

import numpy as np

from rs_agents.rules.shares import ShareRule
from rs_gym import Belief
from rs_gym._support import Bools, Floats, batch_kernel
from rs_gym._support.vectormath import squared_gap
from rs_gym.beliefs.leading import Leaders

_NEWTON_STEPS = 6


@batch_kernel
def _weights(
    mean: Floats, noise: Floats, mask: Bools, leaders: Leaders, n_episodes: int = 1
) -> Floats:
    n_alternatives, (leader, top_mean, top_var) = len(mean), leaders
    top_noise = np.empty(n_episodes)
    for e in range(n_episodes):
        top_noise[e] = noise[leader[e], e]

    # Everything in units of s_b². Each rival alone gives a lower bound on y.
    gaps, ratios, y = np.empty_like(mean), np.empty_like(mean), np.zeros(n_episodes)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            rival = mask[i, e] & (i != leader[e])
            gap = squared_gap(top_mean[e], mean[i, e], top_var[e]) / top_noise[e]
            gaps[i, e] = gap if rival else 1e100
            ratios[i, e] = max(noise[i, e] / top_noise[e], 1e-24) if rival else 1e-24
            y[e] = max(y[e], (1 + math.sqrt(ratios[i, e])) / gaps[i, e])

    total, slope = np.empty(n_episodes), np.empty(n_episodes)
    for _ in range(_NEWTON_STEPS):
        total[:], slope[:] = 0.0, 0.0
        for i in range(n_alternatives):
            for e in range(n_episodes):
                inverse = 1 / (gaps[i, e] * y[e] - 1)
                term = ratios[i, e] * inverse * inverse
                total[e] += term
                slope[e] += term * inverse * gaps[i, e]
        for e in range(n_episodes):
            y[e] += total[e] * (math.sqrt(total[e]) - 1) / slope[e]

    for i in range(n_alternatives):
        for e in range(n_episodes):
            weight = ratios[i, e] / (gaps[i, e] * y[e] - 1) if mask[i, e] else 0.0
            ratios[i, e] = 1.0 if i == leader[e] else weight
    return ratios


class SOP(ShareRule):
    name = "sop"

    def weights(self, mean: Floats, noise: Floats, belief: Belief) -> Floats:
        return _weights(mean, noise, belief.mask.T, belief.leaders())
