"""One selection from start to end: it goes on from a journal, keeps it, and may stop early."""

import secrets
import time
from collections.abc import Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from rs_agents.study.identity.keeper import Identity
from rs_agents.study.journal import Journal, run_lines
from rs_agents.study.planner import Planner, Settings
from rs_agents.study.runs import Results, Runs, run_keys
from rs_gym._support import checks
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
        identity: Identity,
        stopping: Stopping | None,
        journal: PathLike | None,
    ):
        self.designs, self._settings, self._earlier = designs, settings, earlier
        self._identity, self._stopping = identity, stopping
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
        planner = Planner(self._settings, self.seed, self._earlier)
        planner.seeds.shift = self._identity.shift
        return planner

    def _resume(self, journal: Journal, seed_was_given: bool) -> None:
        if (stored := journal.read()) is None:
            self.planner = self._new_planner()
            journal.write(self._identity.header(self.seed))
            return
        header, saved, seeds = stored
        self.seed = self.seed if seed_was_given else header.seed
        self._identity.resume(journal.path, header, self.seed)
        self._settings = self._settings._replace(seed_version=header.version)
        self.planner, journal.shift = self._new_planner(), self._identity.shift
        numbers = saved.replications + journal.shift
        wrong = np.flatnonzero(self.planner.seeds.of(saved.indices, numbers) != seeds)
        if wrong.size:
            start = f"[{saved.indices[wrong[0]]}, {saved.replications[wrong[0]]},"
            raise ValueError(
                f"{journal.path} is damaged: the line that starts {start} has another run's seed"
            )
        saved = saved._replace(replications=numbers)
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
        self._identity.is_finished = False
        if self._journal is not None:
            self._journal.append(runs, outputs, sync)
        self._check_stopping()

    def _check_stopping(self) -> None:
        planner, stopping = self.planner, self._stopping
        if stopping is not None and (self._stopped or planner.told >= self._next_check):
            self._stopped = bool(stopping.reached(planner.model)[0])
            self._next_check = planner.told + stopping.patience(planner.model)

    def begin_runs(self, simulate: Any) -> None:
        """Refuse a simulator that is not the journal's, and note its state before it runs."""
        if self._journal is not None:
            self._journal.hold()
        has_results = self.planner.told > len(self._earlier.outputs)
        self._identity.adopt(simulate, has_results, quick=self._journal is None)
        self._update_header()

    def observe(self, grown: Sequence[str]) -> None:
        """Note what the simulator's first runs changed in it, in case a kill comes next."""
        self._identity.observe(grown)
        self._update_header()

    def end_runs(self) -> None:
        """Note what the runs have changed in the simulator and the designs."""
        if not self._identity.is_finished:
            self._identity.finish()
            self._update_header()

    def _update_header(self) -> None:
        if self._journal is not None:
            self._journal.update_header(self._identity.header(self.seed))

    def save(self, path: PathLike) -> None:
        if self._journal is not None and checks.path("path", path).resolve() == self._journal.path:
            self._journal.flush()
            return
        with closing(Journal(path)) as journal:
            self._copy_to(journal)

    def rescue(self) -> Path:
        """The journal's path. With none so far, it begins one in the current folder."""
        if self._journal is None:
            name = f"rs-gym-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}.journal"
            self._copy_to(journal := Journal(name))
            self._journal = journal
        self._journal.flush()
        return self._journal.path

    def _copy_to(self, journal: Journal) -> None:
        """It replaces only a journal of this study that has no run that this one lacks."""
        self._identity.finish()
        results = self.planner.results(len(self._earlier.outputs))
        seeds = self.planner.seeds.of(results.indices, results.replications)
        results = results._replace(replications=results.replications - self._identity.shift)
        if (stored := journal.read()) is not None:
            self._identity.check(journal.path, stored[0], self.seed)
            if not _holds(results, stored[1]):
                raise ValueError(
                    f"{journal.path} has runs that this study lacks: choose another file"
                )
        columns = results.indices, results.replications, seeds, results.outputs
        journal.write(self._identity.header(self.seed), run_lines(*(c.data for c in columns)))

    def reserve(self) -> None:
        """Keep the journal until `close`, even from a later study of this thread."""
        if self._journal is not None:
            self._journal.in_use = True

    def close(self) -> None:
        if self._journal is not None:
            with closing(self._journal):
                if self._journal.is_held:
                    self.end_runs()


def _holds(results: Results, others: Results) -> bool:
    ours, theirs = (run_keys(each.indices, each.replications) for each in (results, others))
    _, here, there = np.intersect1d(ours, theirs, return_indices=True)
    return len(there) == len(others.outputs) and np.array_equal(
        results.outputs[here], others.outputs[there]
    )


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
