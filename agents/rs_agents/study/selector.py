"""Selecting the best design by ask and tell."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self, overload

import numpy as np

from rs_agents.policy import Policy
from rs_agents.procedure import Procedure, as_procedure
from rs_agents.specs import make_agent
from rs_agents.study.choice import Choice, make_choice
from rs_agents.study.execution import Runner
from rs_agents.study.identity.keeper import Identity
from rs_agents.study.inputs import as_designs, earlier_results
from rs_agents.study.interrupts import Terminated
from rs_agents.study.planner import Settings
from rs_agents.study.runs import Runs
from rs_agents.study.session import Study
from rs_agents.study.stopping import Confident
from rs_gym import Problem
from rs_gym._support import checks
from rs_gym.atomic import PathLike
from rs_gym.goals import Best
from rs_gym.worlds.simulator import checked_output

MAX_BUDGET = 100_000_000  # every sample is kept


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
            design, or a mapping from a design's index to its samples. Columns go by name if
            their names are the designs' (or one of their fields), and otherwise by place.
        common_seeds: Give every design's k-th replication the same seed.
        simulator: A name for what is simulated. A journal with another is refused.
        same_simulator: Go on from the journal although the simulator's code, data or name differs.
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
        same_simulator: bool = False,
    ):
        self.designs = as_designs(designs)
        self.problem = Problem(
            n_alternatives=len(self.designs),
            budget=checks.whole_number("budget", budget, 0, MAX_BUDGET),
            n0=2,
            prior_var=np.inf,
            noise_var=None,
        )
        procedure = as_procedure(
            make_agent(agent, self.problem) if isinstance(agent, str) else agent
        )
        settings = Settings(
            self.problem,
            procedure,
            sign=-1.0 if checks.flag("minimize", minimize) else 1.0,
            goal=Best(delta),
            common_seeds=checks.flag("common_seeds", common_seeds),
        )
        earlier = earlier_results(replications, self.designs)
        identity = Identity(
            self.designs,
            earlier,
            lambda: earlier_results(replications, self.designs, by_row=True),
            minimize=settings.sign < 0,
            common_seeds=settings.common_seeds,
            simulator=str(simulator),
            same_simulator=checks.flag("same_simulator", same_simulator),
        )
        self._study = Study(
            self.designs,
            settings,
            earlier,
            seed=None if seed is None else checks.seed(seed),
            identity=identity,
            stopping=None if stop_at is None else Confident(settings.goal, stop_at),
            journal=journal,
        )
        self.seed = self._study.seed
        self._asked: set[tuple[int, int, int]] = set()

    @property
    def spent(self) -> int:
        """Samples told so far."""
        return self._study.planner.told

    @property
    def done(self) -> bool:
        """Whether there is nothing more to ask for, and no request waits for its result."""
        return not self._asked and not self._study.has_runs()

    @overload
    def ask(self) -> Request | None: ...
    @overload
    def ask(self, count: int) -> list[Request]: ...
    def ask(self, count: int | None = None) -> Request | list[Request] | None:
        """The next run to make, or a list of up to `count`. None, or a shorter list, means that
        nothing more can be asked for until results are told, or that it is `done`."""
        wanted = 1 if count is None else checks.whole_number("count", count, 0)
        runs = self._study.issue_many(wanted)
        self._asked.update(zip(*runs, strict=True))
        requests = [Request(self.designs[i], s, i, k) for i, k, s in zip(*runs, strict=True)]
        return requests if count is not None else next(iter(requests), None)

    def tell(self, requests: Request | Iterable[Request], outputs: Any) -> None:
        """Give a request's result, or those of several. Good results are kept even if others are
        refused, and a refused request can be told again."""
        if isinstance(requests, Request):
            requests, outputs = [requests], [outputs]
        elif not isinstance(requests, Iterable) or not isinstance(outputs, Iterable):
            raise ValueError("tell takes a request from ask() and its result, or a list of each")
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
            self._study.record(Runs(*zip(*accepted, strict=True)), list(accepted.values()))
        if errors:
            raise errors[0]

    def cancel(self, request: Request) -> None:
        """Take back a request that will get no result, so that `ask` gives it again."""
        self._asked.remove(run := self._asked_run(request))
        self._study.planner.give_back(Runs(*zip(run, strict=True)))

    def _asked_run(self, request: Request) -> tuple[int, int, int]:
        if isinstance(request, Request):
            run = request.design_index, request.replication, request.seed
            if run in self._asked:
                return run
        raise ValueError(f"{request!r} is not a request from ask() that still awaits its result")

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
        choice = self._run(simulate, executor, workers, batched, progress)
        self._study.end_runs()  # for `save`
        return choice

    def _run(
        self,
        simulate: Callable[..., Any],
        executor: Executor | None,
        workers: int | None,
        batched: bool,
        progress: bool,
    ) -> Choice:
        if self._asked:
            raise ValueError("tell or cancel the requests from ask() before calling run()")
        with self:
            runner = Runner(self._study, simulate, executor, workers, batched)
            self._study.begin_runs(simulate)
            try:
                with runner.interrupts.installed(), closing(self):
                    runner.run(progress)
                    return self.result()
            except BaseException as error:
                self._hand_back(error)
                raise

    def _hand_back(self, error: BaseException) -> None:
        error.selector = self  # type: ignore[attr-defined]
        error.add_note(
            f"The {self.spent} samples so far are kept in this exception's `selector`: its "
            "result() reports on them, and its run(simulate) goes on."
        )
        if isinstance(error, Terminated) and self.spent:  # the process is unlikely to go on
            with suppress(OSError):
                error.add_note(f"They are also in the journal {self.rescue()}")

    def result(self) -> Choice:
        """The best design on the samples so far."""
        if not self.spent:
            raise ValueError("there is no result before the first sample is told")
        return make_choice(self._study.planner, self.designs)

    def save(self, path: PathLike) -> None:
        """Write the results so far as a journal, which `journal=path` goes on from.

        It replaces no file but an earlier journal of this study."""
        self._study.save(path)

    def rescue(self) -> Path:
        """The journal that has the results so far. If there is none, this saves one in the current
        folder under a new name."""
        with closing(self):
            return self._study.rescue()

    def close(self) -> None:
        """Let another process open the journal."""
        self._study.close()

    def __enter__(self) -> Self:
        self._study.reserve()
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()
