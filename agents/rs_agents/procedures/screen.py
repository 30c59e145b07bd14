"""Screening: one queue over all the alternatives, then AlphaRank among the most promising.

The queue needs a prior or the noise. With neither, it is a `race`.

A batch of episodes moves in step: they share each pass's size, and when screening ends.
"""

import math

import numpy as np

from rs_agents.alpharank.policy import AlphaRank
from rs_agents.procedures.race import Race
from rs_agents.procedures.screening_queue import choose_finalists, next_in_queue
from rs_gym import Belief, Problem
from rs_gym._support import Floats, Ints, checks

_PASSES = 60  # over the queue, in all
_GROWTH = 0.04  # the finalists' samples grow by this fraction between requests
_PARTS_OF_REST = 30  # after screening, each request is at least 1/30 of the samples left
_DECISIONS_AT_ONCE = 12
_MOST_TO_RECONSIDER = 50_000  # with more alternatives, choosing the finalists again is too slow


class Screen(Race):
    """
    Args:
        finalists: Alternatives that AlphaRank chooses among. With no more than this many there is
            no screening.
        final_share: The part of the budget that AlphaRank spends. By default a fifth, and more
            where the budget makes screening easy.
    """

    name = "screen"

    def __init__(self, problem: Problem, *, finalists: int = 30, final_share: float | None = None):
        super().__init__(problem)
        self.finalists = checks.whole_number("finalists", finalists, 2)
        if final_share is not None:
            checks.real_number("final_share", final_share, 0.001, 1)
        self.final_share = final_share
        self._network = AlphaRank(problem)
        self._races = problem.noise_var is None and bool(np.isinf(problem.prior_var).all())
        self.least_runs = Race.least_runs if self._races else None

    def prior(self, problem: Problem, n_episodes: int) -> Belief:
        return (super().prior if self._races else Belief.from_problem)(problem, n_episodes)

    def reset(self, n_episodes: int, rng: np.random.Generator) -> None:
        self._chosen: Ints | None = None

    def ask(self, belief: Belief, running: Floats | None = None) -> Ints:
        if self._races:
            return super().ask(belief, running)
        budget = int(belief.remaining[0] + belief.counts[0].sum())
        working = belief if running is None else belief.anticipating(running)
        n, left = belief.n_alternatives, int(working.remaining[0])
        finalists = np.broadcast_to(np.arange(n), (belief.n_episodes, n))
        if n > self.finalists:
            share = self.final_share or _final_share(working, budget)
            screening = int(left - share * (budget - self.problem.warm_up))
            if screening > 0:
                return next_in_queue(working, min(screening, -(-budget // _PASSES)))
            if self._chosen is None or n <= _MOST_TO_RECONSIDER:
                self._chosen = choose_finalists(working, self.finalists)
            finalists = self._chosen

        # A design whose outputs have all been equal may hide a rare large one, so it keeps up with
        # equal allocation until it varies. Such designs also divide one more share among them.
        steady = np.take_along_axis(belief.sample_var, finalists, axis=1) == 0
        steady &= not belief.noise_known
        shares = steady * (1 + 1 / np.maximum(steady.sum(axis=1, keepdims=True), 1))
        floor = shares * (budget / n) * min(1.25 * (1 - left / budget), 1)
        group = working.regroup(finalists[:, None], left)
        wanted = max(int(_GROWTH * group.counts.sum(axis=1).min()), 1)
        if n > self.finalists:  # a request reads all N, so it must be larger
            wanted = max(wanted, n // 200, left // _PARTS_OF_REST)
        places = self._allocate(group, min(wanted, left), floor)
        return np.take_along_axis(finalists, places, axis=1).T

    def _allocate(self, group: Belief, count: int, floor: Floats) -> Ints:
        """The network's next choices, each made as if the earlier ones had changed no mean."""
        episodes, chosen = np.arange(group.n_episodes), []
        size = math.ceil(count / _DECISIONS_AT_ONCE)
        for left in range(count, 0, -size):
            scores = self._network.scores(self.goal.as_seen(group))
            counts = group.counts
            places = np.where(counts < floor, 1e12 - counts, scores).argmax(axis=1)
            group.update(
                places[None], group.posterior_mean[episodes, places][None], float(min(size, left))
            )
            chosen.append(places)
        return np.stack(chosen, axis=1).repeat(size, axis=1)[:, :count]


def _final_share(belief: Belief, budget: int) -> float:
    """`blur` is the variance of a sample mean under equal allocation over that of the means."""
    n = belief.n_alternatives
    some = slice(None, None, max(n // 200, 1))
    blur = np.median(belief.prior_precision[:, some] * belief.noise_var[:, some]) * n / budget
    return 0.2 + 0.5 / (1 + 30 * float(blur))
