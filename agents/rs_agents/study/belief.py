"""The belief of a study: a log of its samples, and the model fitted to them."""

from typing import Self

import numpy as np

from rs_agents.study.log import SampleLog, next_replications
from rs_agents.study.model import Fit
from rs_gym import Problem
from rs_gym._support import Floats, Ints
from rs_gym.beliefs import NormalBelief


class StudyBelief(NormalBelief):
    log: SampleLog
    fit: Fit

    @classmethod
    def of(cls, problem: Problem, n_episodes: int = 1) -> Self:
        belief = cls._blank(n_episodes, problem.n_alternatives, **problem.arrays)
        belief._remaining[:] = problem.budget
        belief.log = SampleLog()
        return belief

    def update(self, alternatives: Ints, samples: Floats, size: float = 1.0) -> None:
        asked = alternatives >= 0
        cells = (alternatives * self.n_episodes + np.arange(self.n_episodes))[asked]
        numbers = next_replications(cells, self.counts.T.ravel().astype(np.int64))
        self.log.add(cells, numbers, samples[asked])
        super().update(alternatives, samples)
        self.fit = Fit.of(self.log, self.counts.shape)

    def catch_up(self) -> None:
        """Take in what was added to the log of one episode."""
        cells, _, samples = self.log.since(int(self.counts.sum()))
        if cells.size:
            super().update(cells.astype(np.int64)[:, None], samples[:, None])
            self.fit = Fit.of(self.log, self.counts.shape)

    def select(self, tie_breaks: Floats) -> Ints:
        return self.fit.belief(self.remaining).select(tie_breaks)

    def chance_of_best(self, selected: Ints, delta: float = 0.0) -> Floats:
        return self.fit.confidence(selected, delta)
