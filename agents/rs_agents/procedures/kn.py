"""The fully sequential procedure of Kim and Nelson (2001).

A first stage of n₀ samples each gives S²ᵢⱼ, the variance of each pair's differences. Then all that
are still in are sampled once a round. After r rounds, i is dropped if some j that was in leads it
by more than max(0, δ (h² S²ᵢⱼ/δ² − r)/(2r)), where h² = (n₀ − 1) ((2α/(N − 1))^(−2/(n₀ − 1)) − 1).

With normal samples and a best that leads by δ, it is right with probability 1 − α, provided that it
ends by itself. If the budget ends it first, the best of those still in is selected.
"""

import numpy as np

from rs_agents.procedure import Procedure
from rs_gym import Belief, Problem
from rs_gym._support import Bools, Floats, Ints, checks, kernel

MAX_ALTERNATIVES = 5000  # it keeps a number for every pair
_MOST_PAIRS = 10_000_000  # in a batch
_FIRST_STAGE = 10


class KN(Procedure):
    """
    Args:
        delta: δ. By default the goal's, or else the one at which a typical pair is settled within
            twice an equal share of the budget.
        alpha: α.
        first_stage: n₀. By default 10, or half of an equal share of the budget if that is less.
    """

    name = "kn"
    waits = True

    def __init__(
        self,
        problem: Problem,
        *,
        delta: float | None = None,
        alpha: float = 0.05,
        first_stage: int | None = None,
    ):
        super().__init__(problem)
        n = problem.n_alternatives
        if n > MAX_ALTERNATIVES:
            raise ValueError(f"kn serves up to {MAX_ALTERNATIVES:,} alternatives, got {n:,}")
        self.delta = None if delta is None else checks.real_number("delta", delta, 1e-60)
        self.alpha = checks.real_number("alpha", alpha, 1e-9, 0.49)
        self.first_stage = first_stage and checks.whole_number("first_stage", first_stage, 2)
        self.batch_size = min(max(_MOST_PAIRS // n**2, 1), 2000)

    def reset(self, n_episodes: int, rng: np.random.Generator) -> None:
        self._still_in = np.ones((n_episodes, self.problem.n_alternatives), dtype=bool)
        self._told: list[tuple[Ints, Floats, Ints]] = []
        self._reach: Floats | None = None  # h² S²/δ² for each pair: the round that settles it

    def tell(self, alternatives: Ints, samples: Floats, replications: Ints | None = None) -> None:
        if self._reach is None:
            numbers = np.zeros_like(alternatives) if replications is None else replications
            self._told.append((alternatives.copy(), samples.copy(), numbers))

    def ask(self, belief: Belief, running: Floats | None = None) -> Ints:
        if running is not None:
            return np.empty((0, belief.n_episodes), np.int64)
        if self._reach is None:
            share = (belief.remaining[0] + belief.counts[0].sum()) / belief.n_alternatives
            first_stage = self.first_stage or max(min(_FIRST_STAGE, int(share / 2)), 2)
            if (rounds := int(belief.counts.min())) < first_stage:
                return _within_budget(belief.counts == rounds, belief)
            self._reach = self._end_first_stage(rounds, share)
        means, counts = (np.ascontiguousarray(x) for x in (belief.sample_mean, belief.counts))
        _screen(means, counts, self._reach, self._deltas, self._still_in)
        least = np.where(self._still_in, counts, np.inf).min(axis=1, keepdims=True)
        going_on = self._still_in.sum(axis=1, keepdims=True) > 1
        return _within_budget(self._still_in & going_on & (counts == least), belief)

    def _end_first_stage(self, rounds: int, share: float) -> Floats:
        alternatives, samples, numbers = (
            np.concatenate(x).T for x in zip(*self._told, strict=True)
        )
        n_episodes, n = self._still_in.shape
        order = np.lexsort((numbers, alternatives))
        starts = np.searchsorted(alternatives[0, order[0]], np.arange(n))
        first = np.take_along_axis(samples, order, 1)[:, starts[:, None] + np.arange(rounds)]
        first -= first.mean(axis=2, keepdims=True)
        squares = (first**2).sum(axis=2)
        pairs = squares[:, None] + squares[:, :, None] - 2 * first @ first.transpose(0, 2, 1)
        pairs = np.maximum(pairs, 0) * ((2 * self.alpha / max(n - 1, 1)) ** (-2 / (rounds - 1)) - 1)
        typical = np.sqrt(pairs.sum(axis=(1, 2)) / max(n * (n - 1), 1) / (2 * share)) + 1e-100
        given = self.delta or self.goal.delta
        self._deltas = np.full(n_episodes, given) if given else typical
        return np.asarray(pairs / self._deltas[:, None, None] ** 2)

    def select(self, belief: Belief, tie_breaks: Floats) -> Ints:
        return belief.only(self._still_in).select(tie_breaks)


def _within_budget(wanted: Bools, belief: Belief) -> Ints:
    taken = wanted & (wanted.cumsum(axis=1) <= belief.remaining[:, None])
    return np.where(taken, np.arange(belief.n_alternatives), -1).T[taken.any(axis=0)]


@kernel
def _screen(means: Floats, counts: Floats, reach: Floats, deltas: Floats, still_in: Bools) -> None:
    for e in range(len(means)):
        before = np.flatnonzero(still_in[e])
        for i in before:
            for j in before:
                r = min(counts[e, i], counts[e, j])
                if means[e, j] - means[e, i] > max(deltas[e] * (reach[e, i, j] - r) / (2 * r), 0.0):
                    still_in[e, i] = False
                    break
