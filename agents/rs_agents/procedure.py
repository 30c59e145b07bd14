"""A whole selection, for methods that are more than one step at a time."""

from abc import ABC, abstractmethod
from typing import Any, NoReturn

import numpy as np

from rs_agents.agent import Agent
from rs_agents.policy import Policy
from rs_gym import Belief
from rs_gym.arrays import Floats, Ints


class Procedure(Agent, ABC):
    """Asks for samples, is told them, and selects, for a batch of episodes.

    Its caller takes the warm-up samples, tells it those too, and keeps the belief up to date.
    Requests and samples have shape (requests, episodes), and alternative −1 is no request.
    """

    @abstractmethod
    def ask(self, belief: Belief) -> Ints:
        """The next samples to take: at least one, and no more than an episode has left."""

    def tell(self, alternatives: Ints, samples: Floats) -> None:
        """See the samples themselves. The belief has already taken them in."""

    def select(self, belief: Belief, tie_breaks: Floats) -> Ints:
        """Each episode's selection; by default the largest posterior mean."""
        return belief.select(tie_breaks)

    def checked_requests(self, asked: Any, belief: Belief) -> Ints:
        """What `ask` returned, checked before a kernel trusts it."""
        asked = np.asarray(asked)
        if not (
            asked.dtype.kind in "iu"
            and asked.shape[1:] == (belief.n_episodes,)
            and -1 <= asked.min(initial=0) <= asked.max(initial=-1) < belief.n_alternatives
            and asked.max() >= 0
            and ((asked >= 0).sum(axis=0) <= belief.remaining).all()
        ):
            raise ValueError(
                f"{self.name} must ask for integers from -1 to {belief.n_alternatives - 1}, with "
                f"shape (requests, {belief.n_episodes}): at least one sample, and no more than are left"
            )
        return np.ascontiguousarray(asked, dtype=np.int64)

    def predict(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError(
            f"{self.name} is a whole selection procedure and cannot act on one observation: use "
            "evaluate or compare, or a policy such as alpharank"
        )


class PolicyProcedure(Procedure):
    """Any `Policy` as a `Procedure`: one sample at a time."""

    def __init__(self, policy: Policy):
        super().__init__(policy.problem)
        self.policy = policy
        self.plans_for_budget, self.batch_size = policy.plans_for_budget, policy.batch_size

    @property
    def name(self) -> str:
        return self.policy.name

    def reset(self, n_episodes: int, rng: np.random.Generator) -> None:
        self.policy.reset(n_episodes, rng)

    def ask(self, belief: Belief) -> Ints:
        return self.policy.checked_act(belief)[None]


def as_procedure(agent: Policy | Procedure) -> Procedure:
    return PolicyProcedure(agent) if isinstance(agent, Policy) else agent
