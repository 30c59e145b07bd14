"""The belief of a study: a log of its samples, and the model fitted to them."""

from typing import Self

import numpy as np

from rs_agents.study.log import SampleLog, next_replications
from rs_agents.study.model.levels import Levels, fit_levels
from rs_agents.study.model.posterior import Posterior
from rs_gym import Problem
from rs_gym._support import Floats, Ints
from rs_gym.beliefs import NormalBelief


class StudyBelief(NormalBelief):
    """Its arrays are the plain statistics. It selects, and says how surely, by the model."""

    log: SampleLog
    _fit: Levels | None = None

    @classmethod
    def of(cls, problem: Problem, n_episodes: int = 1) -> Self:
        belief = cls._blank(n_episodes, problem.n_alternatives, **problem.arrays)
        belief._remaining[:] = problem.budget
        belief.log, belief.estimates_noise = SampleLog(), False
        return belief

    @property
    def fit(self) -> Levels:
        if self._fit is None:
            self._fit = fit_levels(self.log, self.n_episodes, self.n_alternatives)
        return self._fit

    def update(self, alternatives: Ints, samples: Floats, size: float = 1.0) -> None:
        asked = alternatives >= 0
        cells = (alternatives * self.n_episodes + np.arange(self.n_episodes))[asked]
        numbers = next_replications(cells, self.counts.T.ravel().astype(np.int64))
        self.log.add(cells, numbers, samples[asked])
        super().update(alternatives, samples)
        self._fit = None

    def catch_up(self) -> None:
        """Take in what was added to the log of one episode."""
        cells, _, samples = self.log.since(int(self.counts.sum()))
        if cells.size:
            super().update(cells.astype(np.int64)[:, None], samples[:, None])
            self._fit = None

    def surplus(self) -> Floats | float:
        """Runs on the rows of a user's table that not all designs have. The others can never catch
        up on those rows, so the more pairing matters, the less they save new runs."""
        log = self.log
        if not log.given_rows or log.given_rows not in log.paired:
            return 0.0
        cells, replications, _ = log.since()
        given = np.bincount(cells[replications < log.given_rows], minlength=self.n_alternatives)
        return np.asarray(self.fit.slope[:, None] * (given - given.min()))

    def select(self, tie_breaks: Floats) -> Ints:
        return Posterior(self.fit).select(tie_breaks)

    def chance_of_best(self, selected: Ints, delta: float = 0.0) -> Floats:
        return Posterior(self.fit, delta, selected).confidence()
