"""The one agent interface."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rs_agents.agent import Agent
from rs_gym import Belief
from rs_gym._support import Bools, Floats, Ints, checks


class Policy(Agent, ABC):
    """Chooses the next alternative to sample, for a batch of beliefs.

    A subclass writes `act`. It reads sizes, priors and the budget from the belief and not from
    `self.problem`, so that it serves unchanged inside a rollout. One with memory or randomness also
    writes `reset`, and one with memory `fork`.
    """

    _predicting = 0  # episodes that `predict` last reset for

    @abstractmethod
    def act(self, belief: Belief) -> Ints:
        """One alternative for each episode, never one that `belief.mask` marks as padding.

        If `belief.sample_cost` is not None, action N stops.
        """

    def fork(self, episodes: Ints) -> Self:
        """A policy whose k-th episode continues this one's `episodes[k]`."""
        return self

    def predict(
        self,
        observation: ArrayLike,
        state: Any = None,
        episode_start: Bools | None = None,
        deterministic: bool = True,
    ) -> tuple[Any, None]:
        """Stable-Baselines3's interface: the action for one observation, or for each of a batch.

        The policy keeps its own memory, so the state is always None. It is reset when every
        observation of the batch begins an episode: with a fixed seed if `deterministic`.
        """
        observations = np.asarray(observation, dtype=np.float64)
        belief, starting = self._belief_behind(observations)
        if episode_start is not None:
            starting = bool(np.all(episode_start))
        if starting or self._predicting != belief.n_episodes:
            self.reset(belief.n_episodes, np.random.default_rng(0 if deterministic else None))
            self._predicting = belief.n_episodes
        actions = self.checked_act(belief)
        if self.problem.playing is None:
            self._spare = belief, self.problem
        return (actions[0] if observations.ndim == 1 else actions), None

    def _belief_behind(self, observations: Floats) -> tuple[Belief, bool]:
        """The beliefs, and whether all begin their episodes."""
        problem, n = self.problem, self.problem.n_alternatives
        shape = observations.shape
        if len(shape) not in (1, 2) or shape[-1] != 4 * n + 1 or not observations.size:
            raise ValueError(
                f"an observation of {n} alternatives has length {4 * n + 1}; got shape {shape}. "
                "Was this agent built for another problem?"
            )
        batch = observations.reshape(-1, 4 * n + 1)
        if problem.playing is not None and (found := problem.playing.find(batch)):
            return found
        # Building a belief takes longer than most decisions, so the last one is used again. It is
        # taken out while in use, since threads may share a policy.
        belief, its_problem = vars(self).pop("_spare", (None, None))
        if its_problem is problem and belief.n_episodes == len(batch):
            belief.become(batch)
        else:
            belief = Belief.from_observations(problem, batch)
        steps = problem.steps
        return belief, belief.remaining[0] == steps and belief.remaining.min() == steps

    def checked_act(self, belief: Belief) -> Ints:
        """`act`, with its result checked before a kernel trusts it."""
        return checks.actions(
            f"the actions of {self.name}",
            self.act(belief),
            belief.n_episodes,
            belief.n_actions,
        )
