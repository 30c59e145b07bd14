"""Episodes begun ahead of time, in bulk.

With a stop action a few copies end on every step, and beginning a few costs as much as hundreds.
"""

import numpy as np

from rs_gym._support import Ints, Keys
from rs_gym.episodes import Episodes
from rs_gym.scenario import Scenario

_MOST_CELLS, _MOST_AHEAD = 2**17, 64


class Upcoming:
    """The next few episodes of each copy. Episode k of a copy has its slot k mod the depth.

    Attributes:
        episodes: All slots, copy by copy.
    """

    episodes: Episodes

    def __init__(self, scenario: Scenario, n_copies: int):
        cells = n_copies * max(scenario.problem.n_alternatives, scenario.problem.warm_up // 8)
        self._scenario, self._depth = scenario, min(max(_MOST_CELLS // cells, 1), _MOST_AHEAD)
        self._held = np.full(n_copies * self._depth, -1)

    def forget(self) -> None:
        self._held[:] = -1

    def slots(self, rows: Ints, seeds: Keys, started: Ints) -> Ints:
        """Where these copies' next episodes are. `seeds` and `started` are those of all copies."""
        numbers = started[rows]
        slots = rows * self._depth + numbers % self._depth
        if (self._held[slots] != numbers).any():
            self._refill(seeds, started[:, None])
        return slots

    def _refill(self, seeds: Keys, started: Ints) -> None:
        wanted = (started + (np.arange(self._depth) - started) % self._depth).ravel()
        stale = np.flatnonzero(wanted != self._held)
        new = Episodes.begin(self._scenario, seeds[stale // self._depth], wanted[stale])
        if stale.size == wanted.size:
            self.episodes = new
        else:
            self.episodes.put(stale, new, np.arange(stale.size))
        self._held = wanted
