"""Selecting the best design by ask and tell."""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, NamedTuple, Self, overload

import numpy as np

from rs_agents.policy import Policy
from rs_agents.procedure import Procedure, as_procedure
from rs_agents.selection.choice import Choice, make_choice
from rs_agents.selection.journal import Entry, Journal, fingerprint, journal_bytes
from rs_agents.selection.study import Runs, Study
from rs_agents.specs import make_agent
from rs_gym import Problem, checks, randomness
from rs_gym.arrays import Floats, Ints
from rs_gym.atomic import PathLike, write_atomically
from rs_gym.problem import MAX_ALTERNATIVES
from rs_gym.sources import checked_output
from rs_gym.tables import as_table

MAX_BUDGET = 100_000_000  # every sample is kept
_LEAST_SAMPLES_TO_STOP = 3  # a design, on average
_CHECK_GROWTH = 1.03  # `stop_at` is checked each time the samples have grown by this factor
# Repeated checks catch the model at its most wrong, so the odds must be this much higher.
_STOPPING_MARGIN = 1.6


class Request(NamedTuple):
    """One run to make: simulate `design` with `seed`. `design_index` is its place in the list."""

    design: Any
    seed: int
    design_index: int
    replication: int


class Selector:
    """Says which design to simulate next, and which is best. Results may come in any order.

    Args:
        designs: Any objects.
        budget: Samples in all, `replications` included; at least two for each design.
        minimize: Smaller outputs are better.
        agent: A spec, a `Policy` or a `Procedure`.
        seed: Fixes the simulator's seeds and the choices. None draws one, or takes the journal's.
        delta: Any design within this distance of the best counts as good.
        stop_at: Stop before the budget is spent once the confidence is safely above this.
        journal: A file that gets each result as it is told, and that a later call goes on from.
        replications: Samples that you already have: a table or a file with a column for each
            design, or a mapping from a design's index to its samples.
        common_seeds: Give every design's k-th replication the same seed.
        simulator: A name for what is simulated. A journal with another is refused.
    """

    def __init__(
        self,
        designs: Iterable[Any],
        budget: int,
        *,
        minimize: bool = False,
        agent: str | Policy | Procedure = "auto",
        seed: int | None = None,
        delta: float = 0.0,
        stop_at: float | None = None,
        journal: PathLike | None = None,
        replications: Any = None,
        common_seeds: bool = True,
        simulator: str = "",
    ):
        self.designs = _as_sequence(designs)
        n = checks.whole_number("the number of designs", len(self.designs), 1, MAX_ALTERNATIVES)
        budget = checks.whole_number("budget", budget, 0, MAX_BUDGET)
        self.problem = Problem(
            n_alternatives=n, budget=budget, n0=2, prior_var=np.inf, noise_var=None
        )
        self.minimize = checks.flag("minimize", minimize)
        self.delta = checks.real_number("delta", delta, 0)
        self.stop_at = None if stop_at is None else checks.real_number("stop_at", stop_at, 0, 1)
        self.seed = secrets.randbits(63) if seed is None else checks.seed(seed)
        self._common_seeds, self._simulator = checks.flag("common_seeds", common_seeds), simulator
        built = make_agent(agent, self.problem) if isinstance(agent, str) else agent
        self._procedure = as_procedure(built)
        self._earlier = _earlier_runs(replications, n)
        self._asked: set[tuple[int, int]] = set()
        self._confident, self._next_check = False, _LEAST_SAMPLES_TO_STOP * n

        self._journal = None
        if journal is not None:
            self._journal = Journal(journal, self._description(), seed is not None)
            self.seed = self._journal.study["seed"]
        self._key = np.random.SeedSequence(self.seed).generate_state(1, np.uint64)[0]
        try:
            self._study = self._resume(self._journal.entries if self._journal else [])
        except BaseException:
            self.close()
            raise
        self._unwritten: list[Entry] = []
        self._check_confidence()

    @property
    def spent(self) -> int:
        """Samples told so far."""
        return self._study.told

    @property
    def done(self) -> bool:
        """Whether there is nothing more to ask for, and no request waits for its result."""
        if self._asked:
            return False
        runs = self.ask_runs(1)
        self.give_back(runs)
        return not len(runs.indices)

    @overload
    def ask(self) -> Request | None: ...
    @overload
    def ask(self, count: int) -> list[Request]: ...
    def ask(self, count: int | None = None) -> Request | list[Request] | None:
        """The next run to make, or a list of up to `count`. None, or a shorter list, means that
        nothing more can be asked for until results are told, or that it is `done`."""
        wanted = 1 if count is None else checks.whole_number("count", count, 0)
        requests: list[Request] = []
        while len(requests) < wanted and len(
            (runs := self.ask_runs(wanted - len(requests))).indices
        ):
            for i, k, seed in zip(*(x.tolist() for x in (*runs, self.seeds(runs))), strict=True):
                requests.append(Request(self.designs[i], seed, i, k))
                self._asked.add((i, k))
        return requests if count is not None else next(iter(requests), None)

    def tell(self, requests: Request | Iterable[Request], outputs: Any) -> None:
        """Give a request's result, or those of several. Good results are kept even if others are
        refused, and a refused request can be told again."""
        if isinstance(requests, Request):
            requests, outputs = [requests], [outputs]
        requests, outputs = list(requests), list(outputs)
        if len(requests) != len(outputs):
            raise ValueError(f"tell got {len(requests)} requests and {len(outputs)} results")
        accepted, errors = {}, []
        for request, output in zip(requests, outputs, strict=True):
            try:
                run = self._asked_run(request)
                accepted[run] = checked_output(output, request.design, request.seed)
                self._asked.remove(run)
            except ValueError as error:
                errors.append(error)
        if accepted:
            indices, replications = np.array(list(zip(*accepted, strict=True)))
            self.tell_runs(Runs(indices, replications), np.array(list(accepted.values())))
        if errors:
            raise errors[0]

    def cancel(self, request: Request) -> None:
        """Take back a request that will get no result, so that `ask` gives it again."""
        self._asked.remove(run := self._asked_run(request))
        self.give_back(Runs(*np.array(run)[:, None]))

    def _asked_run(self, request: Request) -> tuple[int, int]:
        if not isinstance(request, Request) or request[2:] not in self._asked:
            raise ValueError(
                f"{request!r} is not a request from ask() that still awaits its result"
            )
        return request[2:]

    def run(
        self,
        simulate: Callable[..., Any],
        *,
        executor: Executor | None = None,
        workers: int | None = None,
        batched: bool = False,
        progress: bool = True,
    ) -> Choice:
        """Make the remaining runs with `simulate`, as `select_best` does."""
        from rs_agents.selection.running import run_all

        if self._asked:
            raise ValueError("tell or cancel the requests from ask() before calling run()")
        try:
            run_all(self, simulate, executor, workers, batched, progress)
        except BaseException as error:
            error.selector = self  # type: ignore[attr-defined]
            error.add_note(
                f"The {self.spent} samples so far are kept in this exception's `selector`: its "
                "result() reports on them, and its run(simulate) goes on."
            )
            raise
        finally:
            self.close()
        return self.result()

    def result(self) -> Choice:
        """The best design on the samples so far."""
        if not self.spent:
            raise ValueError("there is no result before the first sample is told")
        return make_choice(self._study, self.designs, self.delta)

    def save(self, path: PathLike) -> None:
        """Write the results so far as a journal, which `journal=path` goes on from."""
        runs, outputs = self._study.finished_runs()
        new = slice(len(self._earlier[1]), None)
        write_atomically(
            path, journal_bytes(self._description(), self._entries(runs.part(new), outputs[new]))
        )

    def close(self) -> None:
        """Let another process open the journal."""
        if self._journal is not None:
            self._journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()

    # The same in arrays, unchecked, for the loops that make the runs.

    def ask_runs(self, most: int) -> Runs:
        return self._study.issue(0 if self._confident else most)

    def seeds(self, runs: Runs) -> Ints:
        numbers = runs.replications
        if not self._common_seeds:
            numbers = numbers * len(self.designs) + runs.indices
        return randomness.simulator_seeds(self._key, numbers)

    def give_back(self, runs: Runs) -> None:
        self._study.give_back(runs)

    def tell_runs(self, runs: Runs, outputs: Floats) -> None:
        self._study.record(runs, outputs)
        if self._journal is not None:
            # They are kept for next time if the disk is full.
            self._unwritten += self._entries(runs, outputs)
            self._journal.append(self._unwritten)
            self._unwritten = []
        if self.stop_at is not None:
            self._check_confidence()

    def _check_confidence(self) -> None:
        due = self._confident or self.spent >= self._next_check
        if self.stop_at is not None and due and self._study.belief.counts.min() >= self.problem.n0:
            confidence = self._study.judge()[1]
            needed = _STOPPING_MARGIN * self.stop_at * (1 - confidence)
            self._confident = confidence * (1 - self.stop_at) >= needed
            self._next_check = int(self.spent * _CHECK_GROWTH) + 1

    def _entries(self, runs: Runs, outputs: Floats) -> list[Entry]:
        return list(zip(*(x.tolist() for x in (*runs, self.seeds(runs), outputs)), strict=True))

    def _description(self) -> dict[str, Any]:
        """What makes two runs the same study. The budget and the agent may change."""
        return {
            "n_designs": len(self.designs),
            "designs": fingerprint(self.designs),
            "simulator": self._simulator,
            "minimize": self.minimize,
            "seed": self.seed,
            "common_seeds": self._common_seeds,
            "earlier": fingerprint(self._earlier),
        }

    def _new_study(self) -> Study:
        runs, outputs = self._earlier
        # Earlier rows had the user's own seeds, so no new run may be paired with them.
        first = int(runs.replications.max(initial=-1)) + 1
        sign = -1.0 if self.minimize else 1.0
        study = Study(self.problem, self._procedure, sign, self.seed, self.delta, first)
        if len(outputs):
            study.absorb(runs, outputs)
        return study

    def _resume(self, entries: list[Entry]) -> Study:
        """Replay the journal, which also restores a procedure's rounds. If this run asks for other
        samples (another budget, or results in another order), take them all in at once."""
        study, saved = self._new_study(), {(i, k): value for i, k, _, value in entries}
        unfinished = []
        while saved and len((runs := study.issue(MAX_BUDGET)).indices):
            keys = zip(runs.indices.tolist(), runs.replications.tolist(), strict=True)
            outputs = np.array([saved.pop(key, np.nan) for key in keys])
            missing = np.isnan(outputs)
            study.record(runs.part(~missing), outputs[~missing])
            if missing.any():
                unfinished.append(runs.part(missing))
                break
        if saved:
            study, unfinished = self._new_study(), []
            indices, replications, _, outputs = map(np.array, zip(*entries, strict=True))
            study.absorb(Runs(indices, replications), outputs)
        for runs in unfinished:
            study.give_back(runs)
        return study


def _as_sequence(designs: Iterable[Any]) -> Sequence[Any]:
    if isinstance(designs, str | Mapping) or not isinstance(designs, Iterable):
        raise ValueError(f"designs must be a list, got {type(designs).__name__}")
    if hasattr(designs, "columns"):  # iterating over a data frame would give its column names
        return designs.to_dict("records")  # type: ignore[attr-defined]
    return designs if isinstance(designs, range) else list(designs)


def _earlier_runs(replications: Any, n: int) -> tuple[Runs, Floats]:
    table: Floats = np.empty((0, n))
    if isinstance(replications, Mapping):
        table = np.full((max(map(len, replications.values()), default=0), n), np.nan)
        for index, samples in replications.items():
            column = checks.whole_number(
                "a key of replications (a design's index)", index, 0, n - 1
            )
            values = checks.numbers("replications", samples)
            table[: len(values), column] = checks.means("replications", values, len(values))
    elif replications is not None:
        table = as_table(replications).values
        if table.shape[1] != n:
            raise ValueError(f"replications has {table.shape[1]} columns for {n} designs")
    rows, columns = np.nonzero(~np.isnan(table))
    return Runs(np.ascontiguousarray(columns), np.ascontiguousarray(rows)), table[rows, columns]
