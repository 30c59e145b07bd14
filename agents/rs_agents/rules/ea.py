"""Equal allocation: sample the least sampled alternative."""

from rs_agents.argmax import largest
from rs_agents.policy import Policy
from rs_gym import Belief
from rs_gym._support import Ints


class EA(Policy):
    name = "ea"
    plans_for_budget = False

    def act(self, belief: Belief) -> Ints:
        return largest(-belief.counts.T, belief.mask.T)
