"""Adaptive UCB-E (Audibert, Bubeck and Munos, 2010).

Sample argmax mᵢ + √(a/nᵢ). The best a is about T/H, with H = Σ 1/Δᵢ² over the true gaps, which no
agent knows. So a = c T/Ĥ. Once successive rejects would have dropped k alternatives, Ĥ is the
largest i/dᵢ² over the ranks i > N − k. Until its first drop, sampling is equal.
"""

import numpy as np

from rs_agents.argmax import largest
from rs_agents.rules.base import Rule
from rs_gym import Belief, Problem
from rs_gym._support import Floats, Ints, checks, kernel


@kernel
def _exploration(falling_means: Floats, spent: Floats, budget: Floats, sizes: Ints) -> Floats:
    """T/Ĥ for each episode, whose means are a row. It is infinite before the first drop."""
    rates = np.full(spent.size, np.inf)
    for e in range(spent.size):
        n, means, dropped_had = sizes[e], falling_means[e], 0.0
        weight = 0.5
        for i in range(2, n + 1):
            weight += 1 / i
        for alive in range(n, 1, -1):
            each = np.ceil((budget[e] - n) / (weight * alive))
            if spent[e] < dropped_had + alive * each:
                break
            dropped_had += each
            rates[e] = min(rates[e], budget[e] * (means[0] - means[alive - 1]) ** 2 / alive)
    return rates


class UCBE(Rule):
    """
    Args:
        c: The factor on the estimate.
        a: A fixed exploration parameter, in place of the estimate.
    """

    name = "ucbe"
    plans_for_budget = True

    def __init__(self, problem: Problem, *, c: float = 1.0, a: float | None = None):
        super().__init__(problem)
        self.c = checks.real_number("c", c, 1e-9)
        self.a = None if a is None else checks.real_number("a", a, 0)

    def allocate(self, belief: Belief) -> Ints:
        mean, counts, mask = belief.posterior_mean.T, belief.counts.T, belief.mask.T
        if self.a is None:
            falling = -np.sort(np.ascontiguousarray(np.where(mask, -mean, np.inf).T))
            spent = (counts * mask).sum(axis=0)
            a = self.c * _exploration(falling, spent, spent + belief.remaining, mask.sum(axis=0))
        else:
            a = np.full(belief.n_episodes, self.a)
        bounds = np.where(counts > 0, mean + np.sqrt(a / np.maximum(counts, 1)), np.inf)
        # With no gap to go by, it would sample the first of equals for ever.
        blind = np.isinf(a) | ((a == 0) & (self.a is None))
        return largest(np.where(blind, -counts, bounds), mask)
