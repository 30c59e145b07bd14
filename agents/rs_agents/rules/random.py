"""Uniformly random sampling."""

from rs_agents.argmax import largest
from rs_agents.rules.base import RandomisedRule
from rs_gym import Belief
from rs_gym._support import Ints


class Random(RandomisedRule):
    name = "random"
    serves_top = True

    def allocate(self, belief: Belief) -> Ints:
        return largest(self._rng.random(belief.mask.T.shape), belief.mask.T)
