"""A procedure at work on one selection: which runs to make next, and which design to select.

The procedure sees the designs in a seeded random order, so that their order favours none, and their
outputs with the inside sign. Everything that crosses this class's edge is in the user's terms.
"""

from typing import Any, NamedTuple

import numpy as np

from rs_agents.procedure import Procedure
from rs_agents.study.belief import StudyBelief
from rs_agents.study.log import next_replications
from rs_agents.study.runs import Results, Runs
from rs_agents.study.seeds import Seeds
from rs_gym import Belief, Problem
from rs_gym._support import Ints
from rs_gym.goals import Best

_NO_RUNS = Runs((), (), ())


class Settings(NamedTuple):
    problem: Problem
    procedure: Procedure
    sign: float
    goal: Best
    common_seeds: bool
    seed_version: int = 2


class Planner:
    """Results go to the log at once. The beliefs take them in only when they are read.

    Attributes:
        running: The number of runs that were issued and not recorded, even if given back.
        indices, alternatives: The user's index of each inside alternative, and the reverse.
    """

    def __init__(self, settings: Settings, seed: int, earlier: Results):
        self.settings, self.problem = settings, settings.problem
        n, rng = self.problem.n_alternatives, np.random.default_rng(seed)
        self.seeds = Seeds(seed, n, settings.common_seeds, settings.seed_version)
        self.indices = rng.permutation(n)
        self.alternatives = np.argsort(self.indices)
        self._tie_break = rng.random(1)
        self._procedure = settings.procedure.started(1, settings.goal, rng)
        self._least_runs = self._procedure.least_runs or self.problem.n0
        self._belief = belief = self._procedure.prior(self.problem, 1)
        self._model = belief if isinstance(belief, StudyBelief) else StudyBelief.of(self.problem)
        self._log = self._model.log
        self.running = self._taken_in = 0
        self._issued = np.zeros(n, np.int64)
        # Earlier rows had the user's own seeds, so no new run may be paired with them.
        self._log.given_rows = given = int(earlier.replications.max(initial=-1)) + 1
        self._next_replication = np.full(n, given)
        has_pairs = np.bincount(earlier.replications).max(initial=0) > 1
        self._log.paired = range(0 if has_pairs else given, 2**31 if self.seeds.common else given)
        self._queue: Ints = np.empty((len(Runs._fields), 0), np.int64)
        self._given_back: list[Runs] = []
        self._warm = False
        self.absorb(earlier)

    @property
    def told(self) -> int:
        return self._log.size

    @property
    def model(self) -> StudyBelief:
        self._model.catch_up()
        return self._model

    @property
    def belief(self) -> Belief:
        """The procedure's, which may be the model."""
        if self._belief is self._model:
            return self.model
        if self._taken_in < self.told:
            cells, replications, samples = self._log.since(self._taken_in)
            self._taken_in, news = self.told, (cells.astype(np.int64)[:, None], samples[:, None])
            self._belief.update(*news)
            self._procedure.tell(*news, replications[:, None])
        return self._belief

    def results(self, start: int = 0) -> Results:
        alternatives, replications, samples = self._log.since(start)
        outputs = self.settings.sign * samples
        return Results(self.indices[alternatives], replications.astype(np.int64), outputs)

    def has_runs(self) -> bool:
        """False when the budget is out, or the procedure must wait or has finished."""
        if self._given_back or self._queue.size:
            return True
        if self.told + self.running < self.problem.budget:
            planned = self._plan()
            np.add.at(self._issued, planned, 1)
            runs = self.indices[planned], next_replications(planned, self._next_replication)
            self._queue = np.array([*runs, self.seeds.of(*runs)])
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
        procedure, n0 = self._procedure, self._least_runs
        if not self._warm:
            if self._issued.min() < n0:
                return np.concatenate([np.flatnonzero(self._issued <= k) for k in range(n0)])
            self._warm = bool(self.belief.counts.min() >= n0)
            if not self._warm:  # keep workers busy while the last warm-up runs finish
                return self._issued.argmin(axis=0, keepdims=True)[: 0 if procedure.waits else 1]
        if self.running and procedure.waits:  # it would say the same, after an O(N) update
            return np.empty(0, np.int64)
        belief = self.belief
        asked = procedure.checked_ask(
            belief, self._issued - belief.counts if self.running else None
        )
        return asked[asked >= 0][: self.problem.budget - self.told - self.running]

    def give_back(self, runs: Runs) -> None:
        """Runs that were issued and not made. They are the next to be issued."""
        if runs.indices:
            self._given_back.append(runs)

    def record(self, runs: Runs, outputs: list[float]) -> None:
        self._keep(runs.indices, runs.replications, outputs)
        self.running -= len(outputs)

    def absorb(self, results: Results) -> None:
        """Record runs that this planner did not issue."""
        alternatives = self.alternatives[results.indices]
        np.add.at(self._issued, alternatives, 1)
        np.maximum.at(self._next_replication, alternatives, results.replications + 1)
        self._keep(*results)
        least = self.told + int(np.maximum(self._least_runs - self._issued, 0).sum())
        if least > self.problem.budget:
            raise ValueError(
                f"budget must be at least {least}: it counts the {self.told} samples already "
                f"taken, and each design needs {self._least_runs}; got {self.problem.budget}"
            )

    def _keep(self, indices: Any, replications: Any, outputs: Any) -> None:
        samples = outputs if self.settings.sign > 0 else np.negative(outputs)
        self._log.add(self.alternatives.take(indices), replications, samples)

    def selected(self) -> Ints:
        """The inside alternative to select now, as a batch of one."""
        if self.belief.counts.min() > 0:
            return self._procedure.select(self.belief, self._tie_break)
        return self.model.select(self._tie_break)
