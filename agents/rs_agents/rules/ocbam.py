"""OCBA for the top m (Chen, He, Fu and Lee, 2008).

Weights are sᵢ²/(mᵢ − c)². The point c lies between the m-th and the next largest means, and divides
their gap in proportion to their s. Sample the one furthest below its share.
"""

import numpy as np

from rs_agents.rules.shares import ShareRule
from rs_gym import Belief, Problem
from rs_gym._support import Floats, checks


class OCBAm(ShareRule):
    """
    Args:
        by_errors: Divide the gap in proportion to √v, as sim-tools does. c then lies nearer the
            more sampled of the two, which stays the more sampled, and the other can starve.
    """

    name = "ocbam"
    serves_top = True

    def __init__(self, problem: Problem, *, by_errors: bool = False):
        super().__init__(problem)
        self.by_errors = checks.flag("by_errors", by_errors)

    def weights(self, mean: Floats, noise: Floats, belief: Belief) -> Floats:
        mask, episodes = belief.mask.T, np.arange(belief.n_episodes)
        order = np.where(mask, -mean, np.inf).argsort(axis=0)
        last, following = order[belief.top - 1], order[min(belief.top, len(mean) - 1)]
        spread = belief.posterior_var.T if self.by_errors else noise
        sd, next_sd = np.sqrt(spread[[last, following], episodes])
        gaps = mean - mean[last, episodes]
        gaps -= gaps[following, episodes] * sd / (sd + next_sd)
        # Tied ones would have all the weight and no ratio, so a tie counts as a hair's breadth.
        return np.ascontiguousarray(mask * noise / np.maximum(gaps**2, 1e-20 * sd**2))
