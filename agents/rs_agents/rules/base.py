"""What makes a rule for the one best, on a fixed budget, serve any problem."""

from abc import abstractmethod

import numpy as np

from rs_agents.argmax import largest
from rs_agents.boundary import boundary
from rs_agents.policy import Policy
from rs_agents.worth import or_stop
from rs_gym import Belief, Problem
from rs_gym._support import Ints


class Rule(Policy):
    """A subclass writes `allocate`. With a cost, it then stops by the default rule.

    Attributes:
        serves_top: Whether `allocate` reads `belief.top`. If not, it is shown only one of those
            that lead: the one most at risk.
    """

    serves_top = False
    plans_for_budget = False

    @abstractmethod
    def allocate(self, belief: Belief) -> Ints:
        """One alternative for each episode, never one that `belief.mask` marks as padding."""

    def act(self, belief: Belief) -> Ints:
        whole = self.serves_top or belief.top == 1
        return or_stop(self.allocate(belief if whole else _most_at_risk(belief)), belief)


class RandomisedRule(Rule):
    def __init__(self, problem: Problem):
        super().__init__(problem)
        self._rng = np.random.default_rng(0)

    def reset(self, n_episodes: int, rng: np.random.Generator) -> None:
        self._rng = rng


def _most_at_risk(belief: Belief) -> Belief:
    near = boundary(belief)
    shown = ~near.inside
    shown[largest(-near.z, near.inside), np.arange(belief.n_episodes)] = True
    return belief.only(shown.T)
