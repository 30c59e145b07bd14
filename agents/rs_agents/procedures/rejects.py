"""Successive rejects (Audibert, Bubeck and Munos, 2010).

While k alternatives are in, each is topped up to ⌈(T − N)/(L k)⌉ samples, with L = ½ + Σ₂ᴺ 1/i, and
then the worst is dropped. Here T − N over L becomes the largest number that the budget allows after
the warm-up, and the last round takes what is left. For the top m it ends with m in.
"""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from rs_agents.procedures.elimination import Elimination
from rs_gym import Belief
from rs_gym._support import Ints


class SuccessiveRejects(Elimination):
    name = "sr"
    serves_top = True

    def _play(self, belief: Belief, survivors: Ints) -> Iterator[Ints]:
        alive = np.arange(belief.n_alternatives, min(belief.top, belief.n_alternatives - 1), -1)
        had = int(belief.counts.min())

        def added(scale: int) -> Ints:
            return alive * np.diff(np.maximum(scale // alive, had), prepend=had)

        left = int(belief.remaining[0])
        scales = range(left + (had + 1) * belief.n_alternatives)
        totals = added(bisect_right(scales, left, key=lambda scale: int(added(scale).sum())) - 1)
        totals[-1] += left - totals.sum()
        survivors = self._best_first(survivors, belief.posterior_mean)
        # Drops with no sample between them make one round.
        for k in np.flatnonzero(totals).tolist():
            survivors = survivors[:, : alive[k]]
            values = yield from self._sample_evenly(belief, survivors, int(totals[k]), False)
            later = np.flatnonzero(totals[k + 1 :])
            kept = alive[k + 1 + later[0]] if later.size else belief.top
            survivors = self._best_first(survivors, values)[:, :kept]
            self._end_round(belief, survivors)
