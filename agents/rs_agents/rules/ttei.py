"""Top-two expected improvement (Qin, Klabjan and Russo, 2017).

With probability β sample EI's choice I. Otherwise sample the one that is expected to improve most
on it: argmax over i ≠ I of σᵢ f((mᵢ − m_I)/σᵢ), with σᵢ² = vᵢ + v_I and f as in KG.
"""

import numpy as np

from rs_agents.argmax import largest
from rs_agents.rules.base import RandomisedRule
from rs_agents.rules.ei import EI
from rs_agents.rules.kg import log_gradients
from rs_gym import Belief, Problem
from rs_gym._support import Ints, checks


class TTEI(RandomisedRule):
    name = "ttei"

    def __init__(self, problem: Problem, *, beta: float = 0.5):
        super().__init__(problem)
        self.beta, self._ei = checks.real_number("beta", beta, 0, 1), EI(problem)

    def allocate(self, belief: Belief) -> Ints:
        first = self._ei.allocate(belief)
        cells, rivals = (first, np.arange(belief.n_episodes)), belief.mask.T.copy()
        rivals[cells] = False
        mean, var = belief.posterior_mean.T, belief.posterior_var.T
        lead, zeros = mean - mean[cells], np.zeros_like(mean)
        # f(z) = f(−|z|) + max(z, 0), and the first term is a knowledge gradient with no noise.
        leaders = np.full_like(first, -1), zeros[0], zeros[0]
        logs = log_gradients(-np.abs(lead), var + var[cells], zeros, rivals, leaders)
        logs -= np.log(2 * np.pi) / 2  # KG leaves out this constant
        ahead = lead > 0
        logs[ahead] = np.logaddexp(logs[ahead], np.log(lead[ahead]))
        challenged = (self._rng.random(belief.n_episodes) >= self.beta) & rivals.any(axis=0)
        return np.where(challenged, largest(logs, rivals), first)
