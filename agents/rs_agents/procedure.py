"""A whole selection, for methods that are more than one step at a time."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np

from rs_agents.agent import Agent
from rs_agents.policy import Policy
from rs_gym import Belief, Problem
from rs_gym._support import Bools, Floats, Ints
from rs_gym.goals import THE_BEST, Goal


class Round(NamedTuple):
    """A finished round: the samples that it spent, and each episode's alternatives still in."""

    budget: int
    survivors: Ints


class Procedure(Agent, ABC):
    """Asks for samples, is told them, and selects, for a batch of episodes.

    Its caller takes the warm-up samples, tells it those too, and keeps the belief up to date.
    Requests and samples have shape (requests, episodes), and alternative −1 is no request.

    Attributes:
        goal: What the selection is to meet.
        serves_top: Whether it can select several.
        waits: Whether it asks for nothing while samples are running.
        least_runs: Its warm-up in a user's study, if it needs less than the problem's `n0`.
        rounds: Filled by a procedure that eliminates, for the report by round.
    """

    goal: Goal = THE_BEST
    waits = False
    least_runs: int | None = None
    rounds: Sequence[Round] = ()
    serves_top = False

    def __init__(self, problem: Problem):
        super().__init__(problem)
        if problem.top > 1 and not self.serves_top:
            raise ValueError(
                f"{self.name} selects one alternative, and top is {problem.top}: use halving, sr, "
                "or a policy such as alpharank"
            )

    def started(self, n_episodes: int, goal: Goal, rng: np.random.Generator) -> Self:
        """A copy for one batch of episodes, since batches run side by side and it has memory."""
        procedure = copy.deepcopy(self)
        procedure.goal = goal
        procedure.reset(n_episodes, rng)
        return procedure

    def prior(self, problem: Problem, n_episodes: int) -> Belief:
        """The belief that its caller is to keep for it. `problem` may have another budget."""
        return Belief.from_problem(problem, n_episodes)

    @abstractmethod
    def ask(self, belief: Belief, running: Floats | None = None) -> Ints:
        """The next samples to take, no more than an episode has left.

        `running` counts, for each (episode, alternative), samples that were asked for and are not
        yet told. No requests means to wait for those or, if there are none, that it has finished.
        """

    def tell(self, alternatives: Ints, samples: Floats, replications: Ints | None = None) -> None:
        """See the samples themselves. The belief has already taken them in.

        Samples with the same replication number may share random numbers. By default each
        alternative's are numbered from 0 in the order told.
        """

    def select(self, belief: Belief, tie_breaks: Floats) -> Ints:
        """Each episode's selection; by default the goal's."""
        return self.goal.select(belief, tie_breaks)

    def checked_ask(self, belief: Belief, running: Floats | None = None) -> Ints:
        """`ask`, with its result checked before a kernel trusts it."""
        asked = np.asarray(self.ask(belief, running))
        if not (
            asked.dtype.kind in "iu"
            and asked.shape[1:] == (belief.n_episodes,)
            and asked.min(initial=0) >= -1
            and asked.max(initial=0) < belief.n_alternatives
            and ((asked >= 0).sum(axis=0) <= belief.remaining).all()
        ):
            raise ValueError(
                f"{self.name} must ask for integers from -1 to {belief.n_alternatives - 1}, with "
                f"shape (requests, {belief.n_episodes}): no more samples than are left"
            )
        return np.ascontiguousarray(asked, dtype=np.int64)

    def predict(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError(
            f"{self.name} is a whole selection procedure and cannot act on one observation: use "
            "evaluate, compare or select_best, or a policy such as alpharank"
        )


class PolicyProcedure(Procedure):
    """Any `Policy` as a `Procedure`: one sample at a time."""

    serves_top = True

    def __init__(self, policy: Policy):
        super().__init__(policy.problem)
        self.policy = policy
        self.plans_for_budget, self.batch_size = policy.plans_for_budget, policy.batch_size

    @property
    def name(self) -> str:
        return self.policy.name

    def reset(self, n_episodes: int, rng: np.random.Generator) -> None:
        self.policy.reset(n_episodes, rng)
        self._going = np.arange(n_episodes)

    def ask(self, belief: Belief, running: Floats | None = None) -> Ints:
        if running is not None:
            belief = belief.anticipating(running)
        if belief.sample_cost is None:
            return self.policy.checked_act(self.goal.as_seen(belief))[None]
        # Most episodes stop long before the last does, so the policy is shown only the others.
        asked = np.full((1, belief.n_episodes), -1)
        self._keep(belief.remaining[self._going] > 0)
        if self._going.size:
            going = self.goal.as_seen(belief.take(self._going))
            asked[:, self._going] = belief.requests(self.policy.checked_act(going))
            self._keep(asked[0, self._going] >= 0)
        return asked

    def _keep(self, kept: Bools) -> None:
        if not kept.all():
            self._going, self.policy = self._going[kept], self.policy.fork(np.flatnonzero(kept))

    checked_ask = ask


def as_procedure(agent: Policy | Procedure) -> Procedure:
    if not isinstance(agent, Policy | Procedure):
        raise TypeError(
            f"an agent must be a spec, a Policy or a Procedure, got {type(agent).__name__}; "
            "wrap a Stable-Baselines3 model as SB3Policy(model, scenario.problem)"
        )
    return PolicyProcedure(agent) if isinstance(agent, Policy) else agent
