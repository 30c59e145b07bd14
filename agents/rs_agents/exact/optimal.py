"""The optimal policy."""

import threading
from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import Self

import numpy as np

from rs_agents.exact.solution import Lattice, Solution
from rs_agents.policy import Policy
from rs_gym import Belief, Problem
from rs_gym._support import Floats, Ints

_TIE = 2e-5  # about the lattice's error in a difference of Q values
_SOLVING = threading.Lock()
_remembered = lru_cache(maxsize=2)(Solution)


def solve(problem: Problem) -> Solution:
    """The optimal solution. Threads and copies of a policy share the latest two."""
    with _SOLVING:
        return _remembered(problem)


class Optimal(Policy):
    """Maximises PCS less the cost of the samples, given that the largest posterior mean is
    selected. It solves on first use."""

    name = "optimal"

    def __init__(self, problem: Problem):
        super().__init__(problem)
        Lattice(problem)  # refuses now what cannot be solved
        self._in_rollout = False

    @property
    def pcs(self) -> float:
        """The best PCS, less any cost, that a policy can have if the means come from the prior."""
        return solve(self.problem).pcs

    def fork(self, episodes: Ints) -> Self:
        # A rollout shortens the budget at every step. Solving each would take far too long.
        forked = copy(self)
        forked._in_rollout = True
        return forked

    def act(self, belief: Belief) -> Ints:
        # Samples that will both be taken can come in either order, so ties are common. The one that
        # moves its mean most goes first; otherwise rounding would choose.
        q_values, var = self.q_values(belief), belief.posterior_var
        sampling = q_values[:, : belief.n_alternatives]
        tied = sampling >= sampling.max(axis=1, keepdims=True) - _TIE
        actions = np.where(tied, var / np.sqrt(var + belief.noise_var), -1).argmax(axis=1)
        return np.where(q_values[:, -1] > sampling.max(axis=1), belief.n_alternatives, actions)

    def q_values(self, belief: Belief) -> Floats:
        """The final PCS to expect from each action, less costs to come, by episode and action."""
        return self._look_up(belief, "q_values", np.empty((belief.n_episodes, belief.n_actions)))

    def value(self, belief: Belief) -> Floats:
        """The final PCS to expect, less costs to come, for each episode."""
        return self._look_up(belief, "value", np.empty(belief.n_episodes))

    def _look_up(self, belief: Belief, function: str, found: Floats) -> Floats:
        if not belief.noise_known or not belief.mask.all() or belief.outcomes != "normal":
            raise ValueError("the exact optimum needs known normal noise, and takes no padding")
        budgets = belief.remaining + belief.counts.sum(axis=1)
        if self._in_rollout:
            budgets = np.maximum(budgets, self.problem.budget)
        settings = np.column_stack([budgets, belief.prior_precision, belief.noise_var])
        waiting = np.arange(belief.n_episodes)
        while waiting.size:
            alike = (settings[waiting] == settings[waiting[0]]).all(axis=1)
            part = belief.take(waiting[alike])
            solution = solve(self._problem_of(part, budgets[waiting[0]]))
            found[waiting[alike]], waiting = getattr(solution, function)(part), waiting[~alike]
        return found

    def _problem_of(self, belief: Belief, budget: float) -> Problem:
        """Our own problem with the belief's budget, unless the belief is of another altogether."""
        own, n = self.problem, belief.n_alternatives
        precision, noise_var = belief.prior_precision[0], belief.noise_var[0]
        if (
            (n, belief.top, belief.sample_cost) == (own.n_alternatives, own.top, own.sample_cost)
            and np.all(precision == np.divide(1.0, own.prior_var))
            and np.all(noise_var == own.noise_var)
        ):
            return own if budget == own.budget else replace(own, budget=int(budget))
        return Problem(
            n_alternatives=n,
            budget=int(budget),
            n0=min(max(own.n0, 1), int(belief.counts.min())),
            prior_mean=belief.prior_mean[0],
            prior_var=np.divide(1, precision, out=np.full(n, np.inf), where=precision > 0),
            noise_var=noise_var,
            top=belief.top,
            sample_cost=belief.sample_cost,
        )
