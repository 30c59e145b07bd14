"""Stored replications of the flow line, which stand in for it in repeated trials.

The truth is each design's steady-state throughput, from its Markov chain. A column's plain mean is
too noisy to keep the order of the best designs, so each is shifted to a sharper estimate of the
simulator's mean. That uses the time per job, whose mean is known exactly, as a control variate.
"""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np

from rs_gym import make_scenario

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "flow_line.py"))
CACHE = Path(__file__).parents[1] / "out" / "flow_line.npz"
ROWS = 2048


def steady_throughput(design):
    """The state is the jobs waiting for, at, or blocked on the way to stations 2 and 3."""
    r1, r2, r3, b2, b3 = design
    states = [(x, y) for x in range(b2 + 2) for y in range(b3 + 2) if x + (y > b3) <= b2 + 1]
    place = {state: index for index, state in enumerate(states)}
    rates = np.zeros((len(states), len(states)))
    for (x, y), index in place.items():
        moves = [((x + 1, y), r1), ((x - 1, y + 1), r2), ((x, y - 1), r3)]
        for state, rate in moves:
            if state in place:
                rates[index, place[state]] += rate
                rates[index, index] -= rate
    rates[:, 0] = 1
    probabilities = np.linalg.solve(rates.T, np.eye(len(states))[0])
    return r3 * sum(p for p, (_, y) in zip(probabilities, states, strict=True) if y > 0)


def _build():
    designs, rng = EXAMPLE["DESIGNS"], np.random.default_rng(2303)
    truth = np.array([steady_throughput(design) for design in designs]).round(9)

    def replicate(chosen, rows):
        blocks = (rng.standard_exponential((EXAMPLE["JOBS"], 3, 32)) for _ in range(rows // 32))
        return np.vstack(
            [np.transpose([EXAMPLE["throughputs"](designs[i], w) for i in chosen]) for w in blocks]
        )

    def sharp_means(table, exact):
        return (table + exact**2 * (1 / table - 1 / exact)).mean(axis=0)

    table = replicate(range(len(designs)), ROWS)
    means, top = sharp_means(table, truth), np.argsort(-truth)[:40]
    means[top] = sharp_means(replicate(top, 32 * ROWS), truth[top])
    CACHE.parent.mkdir(exist_ok=True)
    np.savez(CACHE, table=table + means - table.mean(axis=0), truth=truth)


def flow_line(samples_each, shared_seeds=False, **overrides):
    if not CACHE.exists():
        _build()
    stored = np.load(CACHE)
    table = stored["table"]
    if not shared_seeds:
        table = np.random.default_rng(0).permuted(table, axis=0)
    scenario = make_scenario(replications=table, budget=samples_each * table.shape[1], **overrides)
    scenario.world.means = stored["truth"]
    return replace(scenario, name="flow line")
