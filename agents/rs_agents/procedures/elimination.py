"""What DCR, halving and FBKT share: rounds, each of which waits for its samples."""

from abc import abstractmethod
from collections.abc import Generator, Iterator

import numpy as np

from rs_agents.procedure import Procedure, Round
from rs_gym import Belief
from rs_gym._support import Floats, Ints

_REQUESTS_AT_ONCE = 2**18


class Elimination(Procedure):
    """A subclass writes its rounds as a generator of requests, with `_end_round` after each."""

    waits = True

    def reset(self, n_episodes: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self._plan: Iterator[Ints] | None = None
        self.rounds: list[Round] = []

    @abstractmethod
    def _play(self, belief: Belief, survivors: Ints) -> Iterator[Ints]:
        """Requests. Whenever the generator resumes, `belief` holds all earlier ones' samples."""

    def ask(self, belief: Belief, running: Floats | None = None) -> Ints:
        nothing = np.empty((0, belief.n_episodes), np.int64)
        if running is not None:
            return nothing
        if self._plan is None:
            self._left = int(belief.remaining[0])
            everyone = np.tile(np.arange(belief.n_alternatives), (belief.n_episodes, 1))
            self._plan = self._play(belief, everyone)
        return next(self._plan, nothing)

    def select(self, belief: Belief, tie_breaks: Floats) -> Ints:
        """The winner; or, if the rounds are not over, the best of those still in."""
        if not belief.remaining.any():  # the last round may not have been judged yet
            while self.ask(belief).size:
                pass
        if not self.rounds:
            return super().select(belief, tie_breaks)
        still_in = np.zeros(belief.mask.shape, dtype=bool)
        np.put_along_axis(still_in, self.rounds[-1].survivors, True, axis=1)
        return super().select(belief.only(still_in), tie_breaks)

    def _end_round(self, belief: Belief, survivors: Ints) -> None:
        left = int(belief.remaining[0])
        self.rounds.append(Round(self._left - left, survivors))
        self._left = left

    def _shuffled(self, alternatives: Ints) -> Ints:
        return self._rng.permuted(alternatives, axis=1)

    def _best_first(self, alternatives: Ints, values: Floats) -> Ints:
        """Sort each episode's alternatives by `values`, which has all N; ties fall at random."""
        shuffled = self._shuffled(alternatives)
        order = np.argsort(-np.take_along_axis(values, shuffled, axis=1), axis=1, kind="stable")
        return np.take_along_axis(shuffled, order, axis=1)

    def _sample_evenly(
        self, belief: Belief, players: Ints, total: int, fresh: bool
    ) -> Generator[Ints, None, Floats]:
        """Spread `total` samples over the players, the first getting any extra. Returns what to
        rank all N on: the mean of these samples if `fresh`, or else the posterior mean."""
        counts, sums = belief.counts.copy(), belief.counts * belief.sample_mean
        at_once = max(_REQUESTS_AT_ONCE // belief.n_episodes, players.shape[1])
        by_place = np.ascontiguousarray(players.T)
        for start in range(0, total, at_once):
            yield by_place[np.arange(start, min(start + at_once, total)) % len(by_place)]
        if not fresh:
            return belief.posterior_mean
        added = belief.counts - counts
        means = (belief.counts * belief.sample_mean - sums) / np.maximum(added, 1)
        return np.where(added > 0, means, belief.posterior_mean)


def enough_for_one_each(planned: int, players: int, left: int) -> int:
    """A round's budget, raised so that none is dropped unsampled if half of what is left allows."""
    return max(planned, min(players, left // 2))


def whole_shares(total: int, weights: Floats) -> Ints:
    """Whole numbers in proportion to `weights` that sum to exactly `total`."""
    ends = np.rint(total * np.cumsum(weights) / np.sum(weights)).astype(np.int64)
    ends[-1] = total
    return np.diff(ends, prepend=0)


def fbkt_shares(n_rounds: int, phi: float) -> Floats:
    """r ((φ−1)/φ)ʳ / (φ(φ−1)) for each round r. Over endless rounds they would sum to 1."""
    r = np.arange(1, n_rounds + 1)
    return r * ((phi - 1) / phi) ** r / (phi * (phi - 1))
