"""One agent's evaluation: split into jobs for the workers, and gathered as they finish."""

import math
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from rs_agents.output import progress_bar
from rs_gym._support import Floats
from rs_gym.worlds.simulator import Simulator
from rs_train.evaluation.jobs import Job, RoundTally, play
from rs_train.evaluation.results import CurvePoint, Evaluation, RoundReport
from rs_train.workers import map_in_order

_CELLS_PER_JOB = 20_000  # episodes x alternatives: about what a core's cache holds
_LANES = 4  # episodes in one vector instruction
_SIMULATOR_EPISODES_PER_JOB = 16


def measure(name: str, executor: Executor, progress: bool, whole: Job) -> Evaluation:
    """The split does not depend on the number of workers."""
    problem, n_episodes = whole.scenario.problem, len(whole.episodes)
    size = _episodes_per_job(whole)
    starts = range(0, n_episodes, size)
    plans = whole.procedure.plans_for_budget or problem.sample_cost is not None
    runs = [(b,) for b in whole.budgets] if plans else [whole.budgets]
    jobs = (
        replace(whole, budgets=run, episodes=whole.episodes[start : start + size])
        for run in runs
        for start in starts
    )
    outcomes = progress_bar(
        progress, map_in_order(executor, play, jobs), len(runs) * len(starts), name
    )

    scores, costs = np.empty((2, n_episodes))
    # Most agents spend the whole budget, and then one number serves all episodes.
    samples: Floats = np.broadcast_to(float(problem.budget), n_episodes)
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
                if (played.samples != problem.budget).any():
                    samples = np.require(samples, requirements="W")
                    samples[start : start + size] = played.samples
                counts += played.counts
                counts_by_rank += played.counts_by_rank
                seconds += played.seconds
                for r, tally in enumerate(played.rounds):
                    earlier = rounds[r].kept_best if r in rounds else 0
                    rounds[r] = tally._replace(kept_best=earlier + tally.kept_best)

    total = max(counts.sum(), 1)
    return Evaluation(
        agent=name,
        budget=problem.budget,
        scores=scores,
        costs=costs,
        shares=counts / total,
        shares_by_rank=counts_by_rank / total,
        seconds_per_decision=seconds / max(total - n_episodes * problem.warm_up, 1),
        samples=samples,
        sample_cost=problem.sample_cost,
        curve=tuple(_curve_point(budget, sums, n_episodes) for budget, sums in moments.items()),
        rounds=_round_reports(rounds.values(), n_episodes),
    )


def _episodes_per_job(whole: Job) -> int:
    fitting = _CELLS_PER_JOB // whole.scenario.problem.n_alternatives
    size = min(math.ceil(fitting / _LANES) * _LANES or 1, whole.procedure.batch_size or 2000)
    if isinstance(whole.scenario.world, Simulator):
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
