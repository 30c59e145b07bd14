"""Measuring agents on common instances and noise."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from rs_agents import FunctionPolicy, Policy, Procedure, make_agent
from rs_agents.procedure import as_procedure
from rs_gym import Problem, Scenario, make_scenario
from rs_gym._support import checks
from rs_gym.atomic import PathLike
from rs_gym.goals import goal_of
from rs_gym.worlds.simulator import Simulator
from rs_train.evaluation import reports
from rs_train.evaluation.gathering import measure
from rs_train.evaluation.jobs import Job
from rs_train.evaluation.results import CostPoint, Evaluation, Results
from rs_train.workers import executor_or_threads

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

AgentLike = str | Policy | Procedure | Callable[[Any], Any]

MAX_EPISODES = 100_000_000
COST_FACTORS = (8, 4, 2, 1 / 2, 1 / 4, 1 / 8)
_SEARCH_FACTORS = (2**0.5, 2, 2**1.5, 4, 2**2.5, 8)


class Comparison(Results):
    """What `compare` returns. Index it by name or position; print it for a table."""

    def table(self, baseline: str | int = 0) -> str:
        return reports.as_text(self, baseline)

    def save(self, path: PathLike, baseline: str | int = 0) -> None:
        """Write a .csv or .json file, or the table as Markdown (.md) or LaTeX (.tex)."""
        reports.save(self, path, baseline)

    def to_frame(self, rows: str = "agents", baseline: str | int = 0) -> pd.DataFrame:
        """Rows of `"agents"`, or of each agent's `"episodes"`, `"budgets"` or `"costs"`."""
        from rs_train.evaluation.frames import as_frame

        return as_frame(self, reports.summaries(self, baseline), rows)

    def plot(self, path: PathLike | None = None) -> Figure:
        """Draw PCS, PCS against budget and the shares of samples; with `path`, save the picture."""
        from rs_train.evaluation import plots  # matplotlib is slow to import

        return plots.plot_comparison(self, path)

    def __repr__(self) -> str:
        return self.table()


def evaluate(
    agent: AgentLike,
    scenario: str | Scenario = "high",
    episodes: int = 10_000,
    seed: int = 0,
    **options: Any,
) -> Evaluation:
    """Measure one agent. The arguments and options are those of `compare`."""
    return compare([agent], scenario, episodes, seed, **options)[0]


def compare(
    agents: Iterable[AgentLike] | Mapping[str, AgentLike],
    scenario: str | Scenario = "high",
    episodes: int = 10_000,
    seed: int = 0,
    *,
    budgets: int | Sequence[int] | None = None,
    sample_costs: Sequence[float] | None = None,
    target_pcs: float | None = None,
    delta: float = 0.0,
    score: str = "auto",
    executor: Executor | None = None,
    progress: bool = False,
) -> Comparison:
    """Measure agents on the same instances and the same noise.

    Args:
        agents: Specs, agents, or functions or torch modules from a batch of observations to
            actions (see `FunctionPolicy`). A mapping gives them names.
        seed: Picks the episodes. No environment or training plays them, whatever its seed.
        budgets: Other budgets at which to measure PCS, or a number of evenly spaced ones up to the
            scenario's. An agent that plans for its budget is run again for each.
        sample_costs: Where samples have a cost, others at which to measure mean samples and PCS.
        target_pcs: Also find the budget at which each agent reaches this PCS, trying up to eight
            times the scenario's. Where samples have a cost, find the mean samples instead: by
            default among costs from an eighth to eight times the scenario's.
        delta: A selection within this distance of the best mean counts as correct.
        score: `"auto"` scores by the posterior where the prior is the true one and the noise is
            known, which has the same mean and less variance. `"truth"` always scores 0 or 1.
        executor: Where to run; by default threads on every core, or one thread for a simulator. It
            does not change the result.
    """
    scenario = make_scenario(scenario)
    if not scenario.world.knows_truth:
        raise ValueError("evaluating on a simulator needs its true_means")
    episodes = checks.whole_number("episodes", episodes, 1, MAX_EPISODES)
    seed, goal = checks.seed(seed), goal_of(scenario.problem.top, delta)
    exact = checks.one_of("score", score, ("auto", "truth")) == "auto" and scenario.belief_is_exact
    if target_pcs is not None:
        target_pcs = checks.real_number("target_pcs", target_pcs, 0, 1)
    costs = _cost_grid(scenario, sample_costs, target_pcs is not None)
    searching = target_pcs is not None and not costs
    grid = _budget_grid(scenario, 8 if budgets is None and searching else budgets)
    procedures = _named_procedures(agents, scenario)

    results = []
    workers = 1 if isinstance(scenario.world, Simulator) else None
    with executor_or_threads(executor, workers) as pool:
        for name, procedure in procedures.items():
            job = Job(procedure, scenario, seed, range(episodes), grid, exact, goal)
            run = partial(measure, name, pool, progress)
            result = run(job)
            for factor in _SEARCH_FACTORS if searching else ():
                budget = math.ceil(factor * result.budget)
                if result.budget_to_reach(target_pcs) is None and budget > result.curve[-1].budget:
                    further = replace(job, scenario=scenario.with_budget(budget), budgets=(budget,))
                    result = replace(result, curve=result.curve + run(further).curve)
            points = []
            for cost in costs:
                other = replace(job, scenario=scenario.with_cost(cost), budgets=(result.budget,))
                at = result if cost == result.sample_cost else run(other)
                points.append(CostPoint(cost, at.mean_samples, at.pcs, at.stderr))
            results.append(replace(result, cost_curve=tuple(points)))
    return Comparison(tuple(results), scenario, seed, exact, goal, target_pcs)


def _cost_grid(scenario: Scenario, given: Sequence[float] | None, searching: bool) -> list[float]:
    own = scenario.problem.sample_cost
    if own is None:
        if given is not None:
            raise ValueError("sample_costs needs a scenario with a sample_cost")
        return []
    if given is None:
        given = [own * factor for factor in COST_FACTORS] if searching else []
    costs = [checks.real_number("each of sample_costs", c, 0) for c in np.ravel(given).tolist()]
    return sorted({own, *costs}, reverse=True)


def _budget_grid(scenario: Scenario, budgets: int | Sequence[int] | None) -> tuple[int, ...]:
    problem = scenario.problem
    if budgets is None:
        budgets = []
    elif np.ndim(budgets) == 0:
        count = checks.whole_number("budgets, as a number of points,", budgets, 1, 1000)
        budgets = np.linspace(problem.budget, problem.warm_up, count).round().astype(int).tolist()
    assert isinstance(budgets, Iterable)
    return tuple(
        sorted({problem.budget, *(scenario.with_budget(b).problem.budget for b in budgets)})
    )


def _as_agent(given: Any, problem: Problem) -> Any:
    if isinstance(given, str):
        return make_agent(given, problem)
    if isinstance(given, type):
        raise TypeError(f"{given.__name__} is a class: pass an instance of it")
    if callable(given) and not isinstance(given, Policy | Procedure):
        return FunctionPolicy(given, problem)
    return given


def _named_procedures(agents: Any, scenario: Scenario) -> dict[str, Procedure]:
    if isinstance(agents, str) or callable(agents) or not isinstance(agents, Iterable):
        raise TypeError("agents must be a list, such as ['ocba', 'kg']; evaluate takes one agent")
    named = agents.items() if isinstance(agents, Mapping) else [(None, agent) for agent in agents]
    procedures: dict[str, Procedure] = {}
    for label, given in named:
        agent = as_procedure(_as_agent(given, scenario.problem))
        name = stem = str(label or (given if isinstance(given, str) else agent.name))
        for copies in range(2, len(procedures) + 2):
            name = f"{stem} ({copies})" if name in procedures else name
        procedures[name] = agent
    if not procedures:
        raise ValueError("agents must name at least one agent")
    return procedures
