"""`select_best` on real studies, beside halving and sim-tools: python benchmarks/studies.py FOLDER

A study is a table of rows x designs. Each seed draws a row, and the truth is the column means.
"""

import sys
from bisect import bisect_right
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from peer import ocba_costs
from publishing import SEED, publish

from rs_agents import select_best
from rs_gym import make_scenario
from rs_train.race.stored import read_studies
from rs_train.workers import core_count, use_one_blas_thread

TRIALS, PEER_TRIALS, RESAMPLES = 400, 2000, 200
LARGEST_SAVING = 8


def equal(n, budget):
    """A plan has a row for each round: the designs still in, and the runs that each then has."""
    return [(n, budget // n)]


def halving(n, budget):
    plan, runs = [], 0
    for rounds_left in range((n - 1).bit_length(), 0, -1):
        more = max(budget // rounds_left // n, 0 if plan else 1)
        runs, budget = runs + more, budget - more * n
        plan.append((n, runs))
        n = -(-n // 2)
    return plan


def successive_rejects(n, budget):
    alive = np.arange(n, 1, -1)

    def runs_at(scale):
        return np.maximum(scale // alive, 1)

    scales = range(budget + 1)
    scale = bisect_right(scales, budget, key=lambda s: runs_at(s).sum() + runs_at(s)[-1]) - 1
    runs, first = np.unique(runs_at(scale), return_index=True)
    return list(zip(alive[first], runs, strict=True))


def regrets_of_plan(table, plan):
    """Survivors share their rows, and keep their runs."""
    rng, means = np.random.default_rng(SEED), table.mean(axis=0)
    alive = rng.permuted(np.tile(np.arange(len(means)), (PEER_TRIALS, 1)), axis=1)
    sums, had = np.zeros(alive.shape), 0
    for size, runs in plan:
        alive, sums = alive[:, :size], sums[:, :size]
        for _ in range(runs - had):
            sums += table[rng.integers(len(table), size=(PEER_TRIALS, 1)), alive]
        order, had = np.argsort(-sums, axis=1, kind="stable"), runs
        alive, sums = (np.take_along_axis(x, order, axis=1) for x in (alive, sums))
    return means.max() - means[alive[:, 0]]


class Yardstick:
    """The least regret of the three plans, against the budget."""

    def __init__(self, table):
        n, plans = table.shape[1], (equal, halving, successive_rejects)
        budgets = (n * 2 ** np.arange(0, np.log2(max(40_000 / n, 200)), 0.5)).astype(int)
        least = [min(regrets_of_plan(table, p(n, int(b))).mean() for p in plans) for b in budgets]
        self.regrets, first = np.unique(np.minimum.accumulate(least), return_index=True)
        self.budgets = budgets[first]
        tenth = self.budget_for(self.regret_at(3 * n) / 10)
        last = np.clip(tenth, 6 * n, max(3000, 12 * n))
        self.tried = np.geomspace(3 * n, last, 3).round().astype(int).tolist()

    def regret_at(self, budget):
        return np.interp(budget, self.budgets[::-1], self.regrets[::-1])

    def budget_for(self, regret):
        return np.exp(np.interp(np.sqrt(regret), np.sqrt(self.regrets), np.log(self.budgets)))

    def log_savings(self, regrets_by_budget):
        """The mean over the budgets, for the trials as they are and then for resamples of them.
        One trial at the yardstick's regret is added, so that never missing has a finite worth."""
        rng, logs = np.random.default_rng(SEED), []
        for budget, regrets in regrets_by_budget.items():
            totals = np.append(regrets.sum(), rng.choice(regrets, (RESAMPLES, len(regrets))).sum(1))
            saving = (
                self.budget_for((totals + self.regret_at(budget)) / (len(regrets) + 1)) / budget
            )
            logs.append(np.log(np.clip(saving, 1 / LARGEST_SAVING, LARGEST_SAVING)))
        return np.mean(logs, axis=0)


def selection(table, budget, trial):
    rng, means = np.random.default_rng([SEED, budget, trial]), table.mean(axis=0)
    rows = rng.integers(len(table), size=2**16)
    choice = select_best(
        lambda designs, seeds: table[rows[seeds % len(rows)], designs],
        range(len(means)),
        budget,
        seed=int(rng.integers(2**62)),
        batched=True,
        progress=False,
    )
    errors = np.abs(means[choice.index] - means - choice.gaps)
    rivals = np.argsort(np.where(np.arange(len(means)) == choice.index, np.inf, choice.gaps))[:10]
    covered = errors[rivals] <= 2 * choice.gap_stderrs[rivals]
    return means.max() - means[choice.index], choice.confidence, covered.mean()


def measure(folder, name):
    table = read_studies(folder)[name]
    yardstick, n = Yardstick(table), table.shape[1]
    ours = {b: np.array([selection(table, b, t) for t in range(TRIALS)]) for b in yardstick.tried}
    shuffled = table[:, np.random.default_rng(SEED).permutation(n)]
    regrets = {
        "auto": {b: trials[:, 0] for b, trials in ours.items()},
        "halving": {b: regrets_of_plan(table, halving(n, b)) for b in ours},
        "sim-tools": {
            b: ocba_costs(
                make_scenario(replications=shuffled, budget=b - (b - 5 * n) % 10), 200, SEED
            )
            for b in ours
            if b >= 5 * n + 10  # its warm-up
        },
    }
    savings = {method: yardstick.log_savings(each) for method, each in regrets.items()}
    return savings, np.concatenate(list(ours.values()))


def row(name, savings, trials):
    regrets, confidences, covered = trials.T
    right, sure = regrets < 1e-9, confidences >= 0.9
    cells = {k: f"{np.exp(s[0]):.2f} ± {np.exp(s[1:]).std():.2f}" for k, s in savings.items()}
    return {
        "study": name,
        **cells,
        "confidence": f"{confidences.mean():.2f}",
        "PCS": f"{right.mean():.2f}",
        "right, of those given 0.9": f"{right[sure].sum()} of {sure.sum()}",
        "gaps covered": f"{covered.mean():.2f}",
    }


def main(folder):
    names = list(read_studies(folder))
    with ProcessPoolExecutor(core_count(), initializer=use_one_blas_thread) as pool:
        savings, trials = zip(*pool.map(partial(measure, folder), names), strict=True)
    overall = {method: np.mean([s[method] for s in savings], axis=0) for method in savings[0]}
    publish(
        "studies",
        [
            *map(row, names, savings, trials, strict=True),
            row("all", overall, np.concatenate(trials)),
        ],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
