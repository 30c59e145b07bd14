"""Dynamic anytime allocation: OCBA corrected for a small budget (arXiv 2304.02377).

With OCBA's weights I, their sum S and t the samples so far plus one, a rival's share is
wᵢ = Iᵢ (λ + 2 Lᵢ)/(S + t), where Lᵢ = log(max I / Iᵢ). The leader's is w_b = s_b √(Σ wᵢ²/sᵢ²).
λ makes the shares sum to 1; where it would be negative, t is raised until it is 0. The hardest
rivals get less than under OCBA, and the difference fades as t grows.
"""

import numpy as np

from rs_agents.rules.ocba import OCBA
from rs_gym import Belief
from rs_gym._support import Floats


class DAA(OCBA):
    name = "daa"

    def weights(self, mean: Floats, noise: Floats, belief: Belief) -> Floats:
        leader = belief.leaders()[0], np.arange(belief.n_episodes)
        weights = super().weights(mean, noise, belief)
        weights[leader] = 0
        unit = weights.max(axis=0) + 1e-300
        weights /= unit
        logs = -2 * np.log(weights + 1e-300)
        squares = weights**2 * noise[leader] / noise

        # λ total + √(a λ² + 2 b λ + c) = room, a quadratic equation in λ
        a, b, c = ((squares * factor).sum(axis=0) for factor in (1, logs, logs**2))
        total, t = weights.sum(axis=0), (belief.counts * belief.mask).sum(axis=1) + 1
        room = total + np.sqrt(a) + np.minimum(t / unit, 1e100) - (weights * logs).sum(axis=0)
        room = np.maximum(room, np.sqrt(c))
        half, excess = room * total + b, room**2 - c
        root = np.sqrt(np.maximum(half**2 - (total**2 - a) * excess, 0))
        factors = excess / np.maximum(half + root, 1e-50) + logs

        weights *= factors
        weights[leader] = np.sqrt((weights**2 / noise).sum(axis=0) * noise[leader])
        return weights
