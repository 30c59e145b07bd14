"""Measuring agents on common instances and noise."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rs_agents import Policy, Procedure, make_agent
from rs_agents.procedure import as_procedure
from rs_agents.progress import progress_bar
from rs_gym import Scenario, checks, make_scenario
from rs_gym.arrays import Floats
from rs_gym.sources import Simulator
from rs_train.playing import Job, RoundTally, play
from rs_train.results import Comparison, CurvePoint, Evaluation, RoundReport
from rs_train.workers import executor_or_threads, map_in_order

AgentLike = str | Policy | Procedure

MAX_EPISODES = 100_000_000
_CELLS_PER_JOB = 20_000  # episodes x alternatives: about what a core's cache holds
_LANES = 4  # episodes in one vector instruction
_SIMULATOR_EPISODES_PER_JOB = 16
_SEARCH_FACTORS = (2**0.5, 2, 2**1.5, 4, 2**2.5, 8)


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
    target_pcs: float | None = None,
    delta: float = 0.0,
    score: str = "auto",
    executor: Executor | None = None,
    progress: bool = False,
) -> Comparison:
    """Measure agents on the same instances and the same noise.

    Args:
        agents: Specs or agents; a mapping gives them names.
        budgets: Other budgets at which to measure PCS, or a number of evenly spaced ones up to the
            scenario's. An agent that plans for its budget is run again for each.
        target_pcs: Also find the budget at which each agent reaches this PCS, trying up to eight
            times the scenario's.
        delta: A selection within this distance of the best mean counts as correct.
        score: `"auto"` scores by the posterior where the prior is the true one and the noise is
            known, which has the same mean and less variance. `"truth"` always scores 0 or 1.
        executor: Where to run; by default threads on every core, or one thread for a simulator. It
            does not change the result.
    """
    scenario = make_scenario(scenario)
    if not scenario.source.knows_truth:
        raise ValueError("evaluating on a simulator needs its true_means")
    episodes = checks.whole_number("episodes", episodes, 1, MAX_EPISODES)
    seed, delta = checks.seed(seed), checks.real_number("delta", delta, 0)
    exact = checks.one_of("score", score, ("auto", "truth")) == "auto" and scenario.belief_is_exact
    if target_pcs is not None:
        target_pcs = checks.real_number("target_pcs", target_pcs, 0, 1)
    grid = _budget_grid(scenario, 8 if budgets is None and target_pcs is not None else budgets)
    procedures = _named_procedures(agents, scenario)

    results = []
    workers = 1 if isinstance(scenario.source, Simulator) else None
    with executor_or_threads(executor, workers) as pool, progress_bar(progress) as track:
        for name, procedure in procedures.items():
            job = Job(procedure, scenario, seed, range(episodes), grid, exact, delta)
            measure = partial(_measure, name, pool, track)
            result = measure(job)
            for factor in _SEARCH_FACTORS if target_pcs is not None else ():
                budget = math.ceil(factor * result.budget)
                if result.budget_to_reach(target_pcs) is None and budget > result.curve[-1].budget:
                    further = replace(job, scenario=scenario.with_budget(budget), budgets=(budget,))
                    result = replace(result, curve=result.curve + measure(further).curve)
            results.append(result)
    return Comparison(tuple(results), scenario, seed, exact, delta, target_pcs)


def _budget_grid(scenario: Scenario, budgets: int | Sequence[int] | None) -> tuple[int, ...]:
    problem = scenario.problem
    if budgets is None:
        budgets = []
    elif np.ndim(budgets) == 0:
        count = checks.whole_number("budgets, as a number of points,", budgets, 1, 1000)
        budgets = np.linspace(problem.budget, problem.warm_up, count).round().tolist()
    assert isinstance(budgets, Iterable)
    return tuple(
        sorted({problem.budget, *(scenario.with_budget(b).problem.budget for b in budgets)})
    )


def _named_procedures(agents: Any, scenario: Scenario) -> dict[str, Procedure]:
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise TypeError("agents must be a list, such as ['ocba', 'kg']; evaluate takes one agent")
    named = agents.items() if isinstance(agents, Mapping) else [(None, agent) for agent in agents]
    procedures: dict[str, Procedure] = {}
    for label, given in named:
        agent = as_procedure(
            make_agent(given, scenario.problem) if isinstance(given, str) else given
        )
        name = stem = str(label or (given if isinstance(given, str) else agent.name))
        for copies in range(2, len(procedures) + 2):
            name = f"{stem} ({copies})" if name in procedures else name
        procedures[name] = agent
    if not procedures:
        raise ValueError("agents must name at least one agent")
    return procedures


def _measure(name: str, executor: Executor, track: Callable[..., Any], whole: Job) -> Evaluation:
    """Split a job, and gather its parts. The split does not depend on the number of workers."""
    problem, n_episodes = whole.scenario.problem, len(whole.episodes)
    size = _episodes_per_job(whole)
    starts = range(0, n_episodes, size)
    runs = [(b,) for b in whole.budgets] if whole.procedure.plans_for_budget else [whole.budgets]
    jobs = (
        replace(whole, budgets=run, episodes=whole.episodes[start : start + size])
        for run in runs
        for start in starts
    )
    outcomes = iter(track(map_in_order(executor, play, jobs), len(runs) * len(starts), name))

    scores, costs = np.empty((2, n_episodes))
    counts, counts_by_rank = np.zeros((2, problem.n_alternatives))
    moments = {budget: np.zeros(2) for budget in whole.budgets}
    seconds = 0.0
    rounds: dict[int, RoundTally] = {}
    for index, outcome in enumerate(outcomes):
        run, start = runs[index // len(starts)], starts[index % len(starts)]
        for budget, played in zip(run, outcome, strict=True):
            moments[budget] += played.scores.sum(), (played.scores**2).sum()
            if budget == problem.budget:
                scores[start : start + size] = played.scores
                costs[start : start + size] = played.costs
                counts += played.counts
                counts_by_rank += played.counts_by_rank
                seconds += played.seconds
                for r, tally in enumerate(played.rounds):
                    earlier = rounds[r].kept_best if r in rounds else 0
                    rounds[r] = tally._replace(kept_best=earlier + tally.kept_best)

    samples = max(n_episodes * problem.budget, 1)
    return Evaluation(
        agent=name,
        budget=problem.budget,
        scores=scores,
        costs=costs,
        shares=counts / samples,
        shares_by_rank=counts_by_rank / samples,
        seconds_per_decision=seconds / max(n_episodes * problem.steps, 1),
        curve=tuple(_curve_point(budget, sums, n_episodes) for budget, sums in moments.items()),
        rounds=_round_reports(rounds.values(), n_episodes),
    )


def _episodes_per_job(whole: Job) -> int:
    fitting = _CELLS_PER_JOB // whole.scenario.problem.n_alternatives
    size = min(math.ceil(fitting / _LANES) * _LANES or 1, whole.procedure.batch_size or 2000)
    if isinstance(whole.scenario.source, Simulator):
        return min(size, _SIMULATOR_EPISODES_PER_JOB)
    return size


def _curve_point(budget: int, sums: Floats, n: int) -> CurvePoint:
    total, squares = sums
    variance = max(squares - total**2 / n, 0.0) / (n - 1) if n > 1 else math.nan
    return CurvePoint(budget, float(total / n), math.sqrt(variance / n))


def _round_reports(tallies: Iterable[RoundTally], n: int) -> tuple[RoundReport, ...]:
    reports, had_best = [], n
    for budget, survivors, kept_best in tallies:
        reports.append(RoundReport(budget, survivors, (had_best - kept_best) / max(had_best, 1)))
        had_best = kept_best
    return tuple(reports)
