"""Equal allocation: sample the least sampled alternative."""

from rs_agents.argmax import largest
from rs_agents.rules.base import Rule
from rs_gym import Belief
from rs_gym._support import Ints


class EA(Rule):
    name = "ea"
    serves_top = True

    def allocate(self, belief: Belief) -> Ints:
        return largest(-belief.counts.T, belief.mask.T)
