"""Sequential halving (Karnin, Koren and Somekh, 2013).

There are ⌈log₂ N⌉ rounds of equal budget. Each samples those still in equally, and keeps the better
half. For the top m there are ⌈log₂ (N/m)⌉, and at least m are kept.
"""

from collections.abc import Iterator

from rs_agents.procedures.elimination import Elimination, enough_for_one_each
from rs_gym import Belief, Problem
from rs_gym._support import Ints, checks


class Halving(Elimination):
    """
    Args:
        published: Rank on each round's samples alone, and leave what does not divide evenly
            unspent. By default all samples are kept, exactly the budget is spent, and early
            rounds take more if they need it to sample each alternative once.
    """

    name = "halving"
    serves_top = True

    def __init__(self, problem: Problem, *, published: bool = False):
        super().__init__(problem)
        self.published = checks.flag("published", published)

    def _play(self, belief: Belief, survivors: Ints) -> Iterator[Ints]:
        n_rounds = max(((belief.n_alternatives - 1) // belief.top).bit_length(), 1)
        equal_budget = int(belief.remaining[0]) // n_rounds
        survivors = self._best_first(survivors, belief.posterior_mean)
        for rounds_left in range(n_rounds, 0, -1):
            size, left = survivors.shape[1], int(belief.remaining[0])
            total = enough_for_one_each(left // rounds_left, size, left)
            total = equal_budget if self.published else total
            if self.published or (rounds_left > 1 and total >= size):
                total -= total % size  # equal counts keep common random numbers matched
            values = yield from self._sample_evenly(belief, survivors, total, self.published)
            survivors = self._best_first(survivors, values)[:, : max((size + 1) // 2, belief.top)]
            self._end_round(belief, survivors)
