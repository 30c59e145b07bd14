"""Top-two Thompson sampling (Russo, 2016).

Draw means from the posterior. With probability β sample their argmax I; otherwise draw again until
the argmax is not I, and sample that challenger. Drawing again takes for ever once I is nearly
certain, so every other attempt draws from the union of the events θⱼ > θ_I directly, by the method
of Karp and Luby. The challenger has the same distribution either way.
"""

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

from rs_agents.rules.base import RandomisedRule
from rs_gym import Belief, Problem
from rs_gym._support import Floats, Ints, checks


class TTTS(RandomisedRule):
    name = "ttts"

    def __init__(self, problem: Problem, *, beta: float = 0.5):
        super().__init__(problem)
        self.beta = checks.real_number("beta", beta, 0, 1)

    def allocate(self, belief: Belief) -> Ints:
        # Centred, so that a spread far below the size of the means is not lost to rounding.
        mean = np.where(belief.mask, belief.posterior_mean - belief.leaders()[1][:, None], -np.inf)
        sd = np.sqrt(belief.posterior_var)
        actions = self._draw(mean, sd).argmax(axis=1)
        challenged = self._rng.random(belief.n_episodes) >= self.beta
        waiting = np.flatnonzero(challenged & (belief.mask.sum(axis=1) > 1))
        plainly = True
        while waiting.size:
            first = actions[waiting]
            if plainly:
                actions[waiting] = self._draw(mean[waiting], sd[waiting]).argmax(axis=1)
            else:
                actions[waiting] = self._overtaker(mean[waiting], sd[waiting], first)
            waiting, plainly = waiting[actions[waiting] == first], not plainly
        return actions

    def _draw(self, mean: Floats, sd: Floats) -> Floats:
        return mean + sd * self._rng.standard_normal(mean.shape)

    def _overtaker(self, mean: Floats, sd: Floats, first: Ints) -> Ints:
        """The argmax of a draw in which some rival beats `first`; or `first`, if it is rejected."""
        rows, rng = np.arange(len(first)), self._rng
        spread = np.hypot(sd, sd[rows, first, None])
        log_chances = log_ndtr((mean - mean[rows, first, None]) / spread)
        log_chances[rows, first] = -np.inf
        rival = (log_chances + rng.gumbel(size=mean.shape)).argmax(axis=1)

        draws, spread = self._draw(mean, sd), spread[rows, rival]
        excess = -ndtri_exp(log_chances[rows, rival] - rng.standard_exponential(len(rows)))
        lead = mean[rows, rival] - mean[rows, first] + spread * excess
        shift = (lead - draws[rows, rival] + draws[rows, first]) / spread**2
        draws[rows, rival] += shift * sd[rows, rival] ** 2
        draws[rows, first] -= shift * sd[rows, first] ** 2

        draws[rows, rival] = np.maximum(draws[rows, rival], draws[rows, first])  # against rounding
        ahead = (draws >= draws[rows, first, None]).sum(axis=1) - 1
        draws[rows, first] = -np.inf
        return np.where(rng.random(len(rows)) * ahead < 1, draws.argmax(axis=1), first)
