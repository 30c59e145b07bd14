"""The default stopping rule: go on while a sample is worth more than it costs.

Take an alternative and its nearest on the other side, z standard deviations apart. One sample of it
removes a share r of their gap's variance. Where samples are dear, the optimal sequential test of
that pair alone goes on while the cost is below w = r φ(z)/(2z). Here z is raised by 0.58 √r, since
samples come whole, and w falls where the samples left could hardly close the gap. A rule spreads
its samples, so the worth of one is taken as 0.8 Σw²/Σw; the factor was searched with KG.
"""

import math
from dataclasses import dataclass

import numpy as np

from rs_agents.boundary import Boundary, boundary
from rs_gym import Belief
from rs_gym._support import Bools, Floats, Ints, batch_kernel
from rs_gym._support.vectormath import exp
from rs_gym.stopping import Stopping


def worth(belief: Belief, near: Boundary) -> Floats:
    """For each episode, the PCS that a sample is worth, counting those that may follow it."""
    arrays = belief.posterior_var.T, belief.noise_var.T, belief.mask.T, belief.remaining
    return _typical_worth(near.z, near.opposite_var, *arrays)


@batch_kernel
def _typical_worth(
    z: Floats,
    opposite_var: Floats,
    var: Floats,
    noise: Floats,
    mask: Bools,
    remaining: Floats,
    n_episodes: int = 1,
) -> Floats:
    total, squares = np.full(n_episodes, 1e-300), np.zeros(n_episodes)
    for i in range(len(z)):
        for e in range(n_episodes):
            v = var[i, e]
            share = v / (v + noise[i, e]) * v / (v + opposite_var[i, e]) + 1e-100
            gap = z[i, e] + 0.58 * math.sqrt(share)
            exponent = gap**2 + z[i, e] ** 2 / (share * max(remaining[e], 1.0))
            value = mask[i, e] * share * exp(-exponent / 2) / (2 * gap * math.sqrt(2 * math.pi))
            total[e] += value
            squares[e] += value**2
    return 0.8 * squares / total


@dataclass(frozen=True)
class NotWorthIt(Stopping):
    cost: float

    def reached(self, belief: Belief) -> Bools:
        return worth(belief, boundary(belief)) < self.cost

    def patience(self, belief: Belief) -> int:
        return 1


def or_stop(actions: Ints, belief: Belief) -> Ints:
    """These actions; or, where a sample is not worth its cost, the stop action."""
    if belief.sample_cost is None:
        return actions
    return np.where(NotWorthIt(belief.sample_cost).reached(belief), belief.n_alternatives, actions)
