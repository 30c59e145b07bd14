"""The bookkeeping of one selection: which runs to make next, and what they returned.

A procedure sees the designs in a seeded random order, so that their order favours none, and their
outputs with the inside sign. Everything that crosses this class's edge is in the user's terms.
"""

import copy
from typing import NamedTuple

import numpy as np

from rs_agents.fitting.model import Fit
from rs_agents.fitting.sample_log import SampleLog
from rs_agents.procedure import PolicyProcedure, Procedure
from rs_gym import Belief, Problem
from rs_gym.arrays import Floats, Ints
from rs_gym.compiling import kernel


class Runs(NamedTuple):
    """Replications of designs, by the designs' indices."""

    indices: Ints
    replications: Ints

    def part(self, which: slice | np.ndarray) -> "Runs":
        return Runs(self.indices[which], self.replications[which])


class Study:
    """
    Attributes:
        told, running: Numbers of runs. One that was given back still counts as running.
        alternatives: The inside alternative of each of the user's indices.
    """

    def __init__(
        self,
        problem: Problem,
        procedure: Procedure,
        sign: float,
        seed: int,
        delta: float,
        first_replication: int,
    ):
        n = problem.n_alternatives
        self.problem, self.sign = problem, sign
        rng = np.random.default_rng(seed)
        self._indices = rng.permutation(n)  # the user's index of each inside alternative
        self.alternatives = np.argsort(self._indices)
        self._tie_break = rng.random(1)
        self._procedure = copy.deepcopy(procedure)
        self._procedure.delta = delta
        self._procedure.reset(1, rng)
        self.belief, self.log = Belief.from_problem(problem), SampleLog(1, n)
        self.told = self.running = 0
        self._issued = np.zeros(n, np.int64)
        self._next_replication = np.full(n, first_replication)
        self._queue = np.empty(0, np.int64)
        self._given_back: list[Runs] = []
        self._warm = False

    def issue(self, most: int) -> Runs:
        """Up to `most` runs to make. None come when the budget is out, or the agent must wait."""
        if self._given_back:
            runs = self._given_back.pop()
            if len(runs.indices) > most:
                self._given_back.append(runs.part(slice(most, None)))
            return runs.part(slice(most))
        if not self._queue.size and self.told + self.running < self.problem.budget:
            self._queue = self._plan()
        taken, self._queue = self._queue[:most], self._queue[most:]
        numbered = np.empty((2, taken.size), np.int64)
        _number(taken, self._indices, self._issued, self._next_replication, numbered)
        self.running += taken.size
        return Runs(numbered[0], numbered[1])

    def _plan(self) -> Ints:
        procedure, belief, n0 = self._procedure, self.belief, self.problem.n0
        if not self._warm:
            if self._issued.min() < n0:
                return np.concatenate([np.flatnonzero(self._issued <= k) for k in range(n0)])
            self._warm = belief.counts.min() >= n0
            if not self._warm:  # keep workers busy while the last warm-up runs finish
                return self._issued.argmin(axis=0, keepdims=True)[: 0 if procedure.waits else 1]
        running = self._issued - belief.counts if self.running else None
        asked = procedure.ask(belief, running)
        if isinstance(procedure, PolicyProcedure):
            return asked[0]
        asked = procedure.checked_requests(asked, belief)
        return asked[asked >= 0][: self.problem.budget - self.told - self.running]

    def give_back(self, runs: Runs) -> None:
        """Runs that were issued and not made. They are the next to be issued."""
        if len(runs.indices):
            self._given_back.append(runs)

    def record(self, runs: Runs, outputs: Floats) -> None:
        alternatives = self.alternatives[runs.indices][:, None]
        samples, replications = (self.sign * outputs)[:, None], runs.replications[:, None]
        self.belief.update(alternatives, samples)
        self.log.add(alternatives, samples, replications)
        self._procedure.tell(alternatives, samples, replications)
        self.told += len(outputs)
        self.running -= len(outputs)

    def absorb(self, runs: Runs, outputs: Floats) -> None:
        """Record runs that this study did not issue."""
        alternatives = self.alternatives[runs.indices]
        np.add.at(self._issued, alternatives, 1)
        np.maximum.at(self._next_replication, alternatives, runs.replications + 1)
        self.running += len(outputs)
        self.record(runs, outputs)
        least = self.told + int(np.maximum(self.problem.n0 - self._issued, 0).sum())
        if least > self.problem.budget:
            raise ValueError(
                f"budget must be at least {least}: it counts the {self.told} samples already "
                f"taken, and each design needs {self.problem.n0}; got {self.problem.budget}"
            )

    def finished_runs(self) -> tuple[Runs, Floats]:
        log, told = self.log, slice(self.told)
        runs = Runs(self._indices[log.alternatives[0, told]], log.replications[0, told].astype(int))
        return runs, self.sign * log.samples[0, told]

    def judge(self) -> tuple[int, float, Fit]:
        """The index of the design to select now, the confidence in it, and the fitted model."""
        fit = Fit.of(self.log)
        if self.belief.counts.min() > 0:
            selected = self._procedure.select(self.belief, self._tie_break)
        else:
            selected = np.where(self.belief.counts > 0, fit.means, -np.inf).argmax(axis=1)
        confidence = fit.confidence(selected, self._procedure.delta)
        return int(self._indices[selected[0]]), float(confidence[0]), fit


@kernel
def _number(taken: Ints, indices: Ints, issued: Ints, next_replication: Ints, runs: Ints) -> None:
    for k in range(taken.size):
        i = taken[k]
        runs[0, k], runs[1, k] = indices[i], next_replication[i]
        issued[i] += 1
        next_replication[i] += 1
