"""One selection from start to end: it goes on from a journal, keeps it, and may stop early."""

import secrets
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from rs_agents.study.identity import fingerprint
from rs_agents.study.journal import Journal, write_journal
from rs_agents.study.planner import Planner, Settings
from rs_agents.study.runs import Results, Runs, run_keys
from rs_gym.atomic import PathLike
from rs_gym.stopping import Stopping

MOST_AT_ONCE = 2**18  # runs


class Study:
    """Its arguments are those of `Selector`, which has checked them."""

    def __init__(
        self,
        designs: Sequence[Any],
        settings: Settings,
        earlier: Results,
        *,
        seed: int | None,
        simulator: str,
        stopping: Stopping | None,
        journal: PathLike | None,
    ):
        self.designs, self._settings, self._earlier = designs, settings, earlier
        self._simulator, self._stopping = simulator, stopping
        self._stopped, self._next_check = False, 1
        self.seed = secrets.randbits(63) if seed is None else seed
        self._journal = None if journal is None else Journal(journal)
        try:
            if self._journal is None:
                self.planner = self._new_planner()
            else:
                self._resume(self._journal, seed is not None)
            self._check_stopping()
        except BaseException:
            self.close()
            raise

    def _new_planner(self) -> Planner:
        return Planner(self._settings, self.seed, self._earlier)

    def _resume(self, journal: Journal, seed_was_given: bool) -> None:
        self.seed, saved, seeds = journal.open(self._description(), seed_was_given)
        self.planner = self._new_planner()
        wrong = np.flatnonzero(self.planner.seeds.of(saved.indices, saved.replications) != seeds)
        if wrong.size:
            start = f"[{saved.indices[wrong[0]]}, {saved.replications[wrong[0]]},"
            raise ValueError(
                f"{journal.path} is damaged: the line that starts {start} has another run's seed"
            )
        if not _replay(self.planner, saved):
            self.planner = self._new_planner()
            self.planner.absorb(saved)

    @property
    def has_journal(self) -> bool:
        return self._journal is not None

    def has_runs(self) -> bool:
        return not self._stopped and self.planner.has_runs()

    def issue(self, most: int) -> Runs:
        """Up to `most` runs of one plan, and none past the next check on stopping."""
        if self._stopping is not None:
            most = 0 if self._stopped else min(most, self._next_check - self.planner.told)
        return self.planner.issue(most)

    def issue_many(self, wanted: int) -> Runs:
        """The same, planning further while earlier runs are still to be made."""
        parts = [self.issue(wanted)]
        while parts[-1].indices and (wanted := wanted - len(parts[-1].indices)):
            parts.append(self.issue(wanted))
        if len(parts) == 1:
            return parts[0]
        return Runs(*(list(chain(*columns)) for columns in zip(*parts, strict=True)))

    def record(self, runs: Runs, outputs: list[float], sync: bool = True) -> None:
        """Without `sync` the journal survives a kill, but perhaps not a power cut."""
        self.planner.record(runs, outputs)
        if self._journal is not None:
            self._journal.append(runs, outputs, sync)
        self._check_stopping()

    def _check_stopping(self) -> None:
        planner, stopping = self.planner, self._stopping
        if stopping is not None and (self._stopped or planner.told >= self._next_check):
            self._stopped = bool(stopping.reached(planner.model)[0])
            self._next_check = planner.told + stopping.patience(planner.model)

    def save(self, path: PathLike) -> None:
        indices, replications, outputs = self.planner.results(len(self._earlier.outputs))
        columns = indices, replications, self.planner.seeds.of(indices, replications), outputs
        write_journal(path, self._description(), *(column.data for column in columns))

    def close(self) -> None:
        if self._journal is not None:
            self._journal.close()

    def _description(self) -> dict[str, Any]:
        """What makes two runs the same study. The budget and the agent may change."""
        return {
            "n_designs": len(self.designs),
            "designs": fingerprint(self.designs),
            "simulator": self._simulator,
            "minimize": self._settings.sign < 0,
            "seed": self.seed,
            "common_seeds": self._settings.common_seeds,
            "earlier": fingerprint([self._earlier[:2], self._earlier.outputs]),
        }


def _replay(planner: Planner, saved: Results) -> bool:
    """Answer the planner from a journal, which also restores a procedure's rounds. False if it asks
    for other runs, as it may with another budget, or if the results had come in another order."""
    keys = run_keys(saved.indices, saved.replications)
    order = keys.argsort()
    keys, outputs, left = keys[order], saved.outputs[order], len(keys)
    while left and (runs := planner.issue(MOST_AT_ONCE)).indices:
        wanted = run_keys(runs.indices, runs.replications)
        places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        found = keys[places] == wanted
        left -= int(found.sum())
        if not found.all():
            planner.record(runs.where(found), outputs[places[found]].tolist())
            planner.give_back(runs.where(~found))
            break
        planner.record(runs, outputs[places].tolist())
    return not left
