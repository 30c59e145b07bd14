"""A procedure at work on one selection: which runs to make next, and which design to select.

The procedure sees the designs in a seeded random order, so that their order favours none, and their
outputs with the inside sign. Everything that crosses this class's edge is in the user's terms.
"""

import copy
from typing import NamedTuple

import numpy as np

from rs_agents.procedure import PolicyProcedure, Procedure
from rs_agents.study.log import SampleLog
from rs_agents.study.model import Fit
from rs_agents.study.runs import ResultList, Results, Runs
from rs_gym import Belief, Problem
from rs_gym._support import randomness
from rs_gym._support.arrays import Ints
from rs_gym._support.compiling import kernel

_NO_RUNS = Runs((), (), ())


class Settings(NamedTuple):
    problem: Problem
    procedure: Procedure
    sign: float
    delta: float
    common_seeds: bool


class Planner:
    """The belief takes results in only when it is read, since with unknown noise that costs O(N).

    Attributes:
        told, running: Numbers of runs. One that was given back still counts as running.
        alternatives: The inside alternative of each of the user's indices.
    """

    def __init__(self, settings: Settings, seed: int, earlier: Results):
        self.settings, self.problem = settings, settings.problem
        n, rng = self.problem.n_alternatives, np.random.default_rng(seed)
        self._key = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
        self._indices = rng.permutation(n)  # the user's index of each inside alternative
        self.alternatives = np.argsort(self._indices)
        self._tie_break = rng.random(1)
        self._procedure = copy.deepcopy(settings.procedure)
        self._procedure.delta = settings.delta
        self._procedure.reset(1, rng)
        self._belief, self.results = Belief.from_problem(self.problem), ResultList()
        self.told = self.running = self._taken_in = 0
        self._issued = np.zeros(n, np.int64)
        # Earlier rows had the user's own seeds, so no new run may be paired with them.
        self._next_replication = np.full(n, earlier.replications.max(initial=-1) + 1)
        self._queue: Ints = np.empty((len(Runs._fields), 0), np.int64)
        self._given_back: list[Runs] = []
        self._warm = False
        self.absorb(earlier)

    @property
    def belief(self) -> Belief:
        if self._taken_in < self.told:
            news = self._inside(self.results.since(self._taken_in))
            self._taken_in = self.told
            self._belief.update(*news[:2])
            self._procedure.tell(*news)
        return self._belief

    def _inside(self, results: Results) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The arguments of `Procedure.tell`."""
        indices, replications, outputs = results
        samples = outputs if self.settings.sign > 0 else -outputs
        return self.alternatives[indices][:, None], samples[:, None], replications[:, None]

    def seeds(self, indices: Ints, replications: Ints) -> Ints:
        if not self.settings.common_seeds:
            replications = replications * self.problem.n_alternatives + indices
        return randomness.simulator_seeds(self._key, replications)

    def has_runs(self) -> bool:
        """False when the budget is out, or the procedure must wait or has finished."""
        if self._given_back or self._queue.size:
            return True
        if self.told + self.running < self.problem.budget:
            planned = self._plan()
            queue = self._queue = np.empty((len(Runs._fields), planned.size), np.int64)
            _number(planned, self._indices, self._issued, self._next_replication, queue)
            queue[2] = self.seeds(queue[0], queue[1])
        return self._queue.size > 0

    def issue(self, most: int) -> Runs:
        """Up to `most` runs to make."""
        if not most or not self.has_runs():
            return _NO_RUNS
        if self._given_back:
            runs = self._given_back.pop()
            self.give_back(runs.part(slice(most, None)))
            return runs.part(slice(most))
        runs, self._queue = Runs(*self._queue[:, :most].tolist()), self._queue[:, most:]
        self.running += len(runs.indices)
        return runs

    def _plan(self) -> Ints:
        procedure, n0 = self._procedure, self.problem.n0
        if not self._warm:
            if self._issued.min() < n0:
                return np.concatenate([np.flatnonzero(self._issued <= k) for k in range(n0)])
            self._warm = self.belief.counts.min() >= n0
            if not self._warm:  # keep workers busy while the last warm-up runs finish
                return self._issued.argmin(axis=0, keepdims=True)[: 0 if procedure.waits else 1]
        if self.running and procedure.waits:  # it would say the same, after an O(N) update
            return np.empty(0, np.int64)
        belief = self.belief
        asked = procedure.ask(belief, self._issued - belief.counts if self.running else None)
        if isinstance(procedure, PolicyProcedure):
            return asked[0]
        asked = procedure.checked_requests(asked, belief)
        return asked[asked >= 0][: self.problem.budget - self.told - self.running]

    def give_back(self, runs: Runs) -> None:
        """Runs that were issued and not made. They are the next to be issued."""
        if runs.indices:
            self._given_back.append(runs)

    def record(self, runs: Runs, outputs: list[float]) -> None:
        self.results.extend(runs.indices, runs.replications, outputs)
        self.told += len(outputs)
        self.running -= len(outputs)

    def absorb(self, results: Results) -> None:
        """Record runs that this planner did not issue."""
        alternatives = self.alternatives[results.indices]
        np.add.at(self._issued, alternatives, 1)
        np.maximum.at(self._next_replication, alternatives, results.replications + 1)
        self.results.extend(*(column.data for column in results))
        self.told += len(alternatives)
        least = self.told + int(np.maximum(self.problem.n0 - self._issued, 0).sum())
        if least > self.problem.budget:
            raise ValueError(
                f"budget must be at least {least}: it counts the {self.told} samples already "
                f"taken, and each design needs {self.problem.n0}; got {self.problem.budget}"
            )

    def judge(self) -> tuple[int, float, Fit]:
        """The index of the design to select now, the confidence in it, and the fitted model."""
        log, belief = SampleLog(1, self.problem.n_alternatives), self.belief
        log.add(*self._inside(self.results.since()))
        fit = Fit.of(log)
        if belief.counts.min() > 0:
            selected = self._procedure.select(belief, self._tie_break)
        else:
            selected = np.where(belief.counts > 0, fit.means, -np.inf).argmax(axis=1)
        confidence = fit.confidence(selected, self.settings.delta)
        return int(self._indices[selected[0]]), float(confidence[0]), fit


@kernel
def _number(taken: Ints, indices: Ints, issued: Ints, next_replication: Ints, runs: Ints) -> None:
    for k in range(taken.size):
        i = taken[k]
        runs[0, k], runs[1, k] = indices[i], next_replication[i]
        issued[i] += 1
        next_replication[i] += 1
