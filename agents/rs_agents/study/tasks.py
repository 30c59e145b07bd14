"""A task: one run or a few, made wherever the simulator is. An error spoils no finished run."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from rs_agents.study.identity.portrait import portray
from rs_agents.study.interrupts import worker_finishing
from rs_gym import SimulatorError
from rs_gym._support import checks
from rs_gym.worlds.simulator import checked_output, run_simulator


@dataclass
class Outcome:
    """A task's outputs, with NaN for runs that it did not make because of `error`.

    Attributes:
        grown: The simulator's counters, logs and caches, if the task was told to watch for them.
    """

    outputs: list[float]
    error: BaseException | None = None
    seconds: float = 0.0
    grown: list[str] = field(default_factory=list)

    @classmethod
    def awaiting(cls, n_runs: int) -> Self:
        return cls([math.nan] * n_runs)


@dataclass
class Task:
    """An object, since Dask would look into plain arguments for tasks of its own."""

    simulate: Any
    designs: list[Any]
    seeds: Sequence[int]
    batched: bool
    watch: bool = False

    def fill(self, outcome: Outcome) -> None:
        """The caller holds `outcome`, so it has the outputs whenever Ctrl-C may come."""
        started, outputs = time.perf_counter(), outcome.outputs
        try:
            if self.batched:
                self._fill_batch(outputs)
            else:
                simulate, designs = self.simulate, self.designs
                for k, seed in enumerate(self.seeds):
                    outputs[k] = run_simulator(simulate, designs[k], seed)
        finally:
            outcome.seconds = time.perf_counter() - started

    def run(self) -> Outcome:
        outcome = Outcome.awaiting(len(self.designs))
        try:
            with worker_finishing():
                before = portray(self.simulate, quick=True) if self.watch else None
                self.fill(outcome)
                if before is not None:
                    outcome.grown = portray(self.simulate, quick=True).grown_since(before)
        except BaseException as error:
            outcome.error = error
        return outcome

    def _fill_batch(self, outputs: list[float]) -> None:
        designs, seeds = self.designs, self.seeds
        batch = (
            f"a batch of {len(seeds)} that starts with design {designs[0]!r} and seed {seeds[0]}"
        )
        try:
            results = self.simulate(designs, np.array(seeds))
            array = np.asarray(results)
        except (Exception, SystemExit) as error:
            raise SimulatorError(f"the simulator raised {error!r} for {batch}") from error
        if array.shape != (len(outputs),):
            raise SimulatorError(f"the simulator returned shape {array.shape} for {batch}")
        if array.dtype.kind in "biuf" and (np.abs(array) <= checks.MAX_MAGNITUDE).all():
            outputs[:] = array.astype(float).tolist()
            return
        errors = []
        for k, result in enumerate(results):
            try:
                outputs[k] = checked_output(result, designs[k], seeds[k])
            except SimulatorError as error:
                errors.append(error)
        if errors:
            raise errors[0]
