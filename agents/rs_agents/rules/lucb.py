"""LUCB1 (Kalyanakrishnan, Tewari, Auer and Stone, 2012).

Round t samples the lowest lower bound among those that lead, and then the highest upper bound among
the rest. The bounds are mᵢ ± √(2 sᵢ² ln(1.25 N t⁴/δ)/nᵢ), which is the published one where sᵢ² is
¼. Here the second of a round's samples is chosen after the first is seen.
"""

import numpy as np

from rs_agents.argmax import largest
from rs_agents.rules.base import Rule
from rs_gym import Belief, Problem
from rs_gym._support import Ints, checks


class LUCB(Rule):
    """
    Args:
        risk: δ.
        scale: A factor on the bounds' width, which the proof makes generous.
    """

    name = "lucb"
    serves_top = True

    def __init__(self, problem: Problem, *, risk: float = 0.1, scale: float = 1.0):
        super().__init__(problem)
        self.risk = checks.real_number("risk", risk, 1e-100, 1)
        self.scale = checks.real_number("scale", scale, 0)

    def allocate(self, belief: Belief) -> Ints:
        mean, counts, mask = belief.posterior_mean.T, belief.counts.T, belief.mask.T
        n, spent = mask.sum(axis=0), (counts * mask).sum(axis=0)
        rounds = np.maximum((spent + n) // 2, 1)  # the first N have one sample each
        level = 2 * np.log(1.25 * n * rounds**4 / self.risk)
        width = self.scale * np.sqrt(level * belief.noise_var.T / np.maximum(counts, 1e-30))
        inside = np.zeros_like(mask)
        inside[belief.leading().T, np.arange(belief.n_episodes)] = True
        side = inside ^ (((spent + n) % 2 == 1) & (n > belief.top))
        return largest(np.where(inside, -mean, mean) + width, mask & side)
