"""`auto` beside sim-tools' OCBA, and the calibration of the confidence.

Set WARD_DATA to a folder with BootComp's ward tables, and run inventory_table.py first.
"""

import os
import runpy
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from peer import ocba_costs
from publishing import OUT, ROOT, SEED, pcs, publish, run
from random_studies import KINDS, random_study

from rs_agents import select_best
from rs_gym import make_scenario, read_table
from rs_train import evaluate
from rs_train.evaluation.results import standard_error
from rs_train.workers import core_count


def call_centre_table():
    path = OUT / "call_centre.csv"
    if not path.exists():
        example = runpy.run_path(str(ROOT / "examples" / "call_centre.py"))
        costs = [[example["daily_cost"](d, k) for d in example["DESIGNS"]] for k in range(600)]
        OUT.mkdir(exist_ok=True)
        np.savetxt(path, costs, delimiter=",")
    return read_table(path).values


def real_models(seed):
    """For each model: tables of its designs, and whether smaller is better."""
    models = {
        "(s, S) inventory": ([read_table(OUT / "inventory.csv").values], True),
        "call centre": ([call_centre_table()], True),
    }
    rng = np.random.default_rng(seed)
    for name, minimize in (("wait_times", True), ("transfers", True), ("util", False)):
        table = read_table(Path(os.environ["WARD_DATA"]) / f"replications_{name}.csv").values
        samples = [table[:, rng.choice(table.shape[1], 20, replace=False)] for _ in range(40)]
        models[f"ward {name.replace('_', ' ')}"] = (samples, minimize)
    return models


def shared_seeds():
    rows = []
    for name, (tables, minimize) in real_models(SEED).items():
        costs, episodes = {}, 2000 // len(tables)
        for index, table in enumerate(tables):
            full = make_scenario(replications=table, minimize=minimize, budget=40 * table.shape[1])
            third, half = (full.with_budget(full.problem.budget // part) for part in (3, 2))
            seed = SEED + index
            measured = {
                "sim-tools, 40 a design": ocba_costs(full, episodes, seed),
                "auto, a third of that": evaluate("auto", third, episodes, seed).costs,
                "auto, a half": evaluate("auto", half, episodes, seed).costs,
            }
            for column, values in measured.items():
                costs[column] = np.append(costs.get(column, []), values)
        cells = {k: f"{c.mean():.3g} ± {standard_error(c):.2g}" for k, c in costs.items()}
        rows.append({"model": name} | cells)
    publish("shared-seeds", rows)


def independent():
    unknown = {"prior_var": np.inf, "noise_var": None, "n0": 2}
    spaced = make_scenario(true_means=np.arange(10), true_noise_var=36, **unknown)
    many = make_scenario(n_alternatives=200, prior_mean=100, budget=2000, **unknown)
    cases = [("means 0…9, sd 6", spaced, b, b, 20_000) for b in (200, 400, 1000)]
    rows = []
    for name, scenario, theirs, ours, episodes in [*cases, ("200 designs", many, 2000, 1000, 4000)]:
        correct = ocba_costs(scenario.with_budget(theirs), 4000, SEED) == 0
        rows.append(
            {
                "problem": name,
                "sim-tools' budget": theirs,
                "its PCS": f"{correct.mean():.3f} ± {standard_error(correct):.3f}",
                "auto's budget": ours,
                "auto's PCS": pcs(evaluate("auto", scenario.with_budget(ours), episodes, SEED)),
            }
        )
    publish("independent", rows)


def one_study(kind, stop_at, seed):
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    simulate, means = random_study(kind, rng)
    n = len(means)
    budget = n * int(rng.choice([10, 20, 40, 80]))
    choice = select_best(
        simulate, range(n), budget, seed=seed, stop_at=stop_at, batched=True, progress=False
    )
    return choice.confidence, means[choice.index] == means.max()


def confidence():
    rows, seeds = [], range(SEED * 2000, SEED * 2000 + 600)
    with ProcessPoolExecutor(core_count()) as pool:
        for kind in KINDS:
            for stop_at in (None, 0.9):
                studies = pool.map(partial(one_study, kind, stop_at), seeds, chunksize=20)
                claimed, right = np.array(list(studies)).T
                sure = right[claimed >= 0.9]
                rows.append(
                    {
                        "outputs": kind,
                        "stop_at": stop_at or "",
                        "mean confidence": f"{claimed.mean():.3f}",
                        "PCS": f"{right.mean():.3f} ± {standard_error(right):.3f}",
                        "given 0.9 or more": len(sure),
                        "of those, right": f"{sure.mean():.3f} ± {standard_error(sure):.3f}",
                    }
                )
    publish("confidence", rows)


if __name__ == "__main__":
    run(shared_seeds, independent, confidence)
