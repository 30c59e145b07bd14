"""Expected improvement (Jones, Schonlau and Welch, 1998).

Sample argmax √vᵢ f(−dᵢ/√vᵢ), with f as in KG. It is the knowledge gradient of a sample with no
noise, except that the leader is measured against itself.
"""

import numpy as np

from rs_agents.argmax import largest
from rs_agents.rules.base import Rule
from rs_agents.rules.kg import log_gradients
from rs_gym import Belief, Problem
from rs_gym._support import Ints, checks


class EI(Rule):
    """
    Args:
        against_others: Measure the leader against the runner-up, so that it is sampled less.
    """

    name = "ei"

    def __init__(self, problem: Problem, *, against_others: bool = False):
        super().__init__(problem)
        self.against_others = checks.flag("against_others", against_others)

    def allocate(self, belief: Belief) -> Ints:
        leader, top_mean, top_var = belief.leaders()
        left_out = leader if self.against_others else np.full_like(leader, -1)
        mean, var, mask = belief.posterior_mean.T, belief.posterior_var.T, belief.mask.T
        leaders = left_out, top_mean, top_var
        return largest(log_gradients(mean, var, np.zeros_like(var), mask, leaders), mask)
