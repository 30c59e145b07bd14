"""The fixed-budget knockout tournament (Hong, Jiang and Zhong, 2022).

Alternatives play in pairs, and the winners go on; an odd one out has a bye. Round r's share of the
budget is r ((φ−1)/φ)ʳ / (φ(φ−1)).
"""

from collections.abc import Iterator

import numpy as np

from rs_agents.procedures.elimination import Elimination, enough_for_one_each, fbkt_shares
from rs_gym import Belief, Problem
from rs_gym._support import Ints, checks

_SEEDING_SHARE = 0.09  # as in the published flow-line experiments


class FBKT(Elimination):
    """
    Args:
        phi: φ. A larger one gives late rounds more.
        seeded: First sample all alternatives a little; then pair the best with the worst.
        published: Judge each match on its own samples, and do not scale the rounds up to the
            budget. By default all samples are kept, and exactly the budget is spent.
    """

    name = "fbkt"

    def __init__(
        self, problem: Problem, *, phi: float = 3, seeded: bool = False, published: bool = False
    ):
        super().__init__(problem)
        self.phi = checks.real_number("phi", phi, 1.01, 1000)
        self.seeded = checks.flag("seeded", seeded)
        self.published = checks.flag("published", published)

    def _play(self, belief: Belief, survivors: Ints) -> Iterator[Ints]:
        n = belief.n_alternatives
        if self.seeded or n == 1:
            each = int((_SEEDING_SHARE if n > 1 else 1) * belief.remaining[0] / n)
            yield from self._sample_evenly(belief, survivors, each * n, fresh=False)
        budget = int(belief.remaining[0])
        shares = fbkt_shares((n - 1).bit_length(), self.phi)
        for index, share in enumerate(shares):
            if self.seeded:
                seeds = belief.sample_mean if self.published else belief.posterior_mean
                survivors = self._best_first(survivors, seeds)
            else:
                survivors = self._shuffled(survivors)
            byes, players = np.split(survivors, [survivors.shape[1] % 2], axis=1)
            size = players.shape[1]
            if self.published:
                total = int(share * budget / size) * size
            else:
                left = int(belief.remaining[0])
                total = enough_for_one_each(round(left * share / shares[index:].sum()), size, left)
            values = yield from self._sample_evenly(belief, players, total, self.published)

            pairs = np.stack([players[:, : size // 2], players[:, : size // 2 - 1 : -1]])
            first, second = (np.take_along_axis(values, side, axis=1) for side in pairs)
            survivors = np.hstack([byes, np.where(first >= second, *pairs)])
            self._end_round(belief, survivors)
