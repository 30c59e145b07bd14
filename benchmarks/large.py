"""PCS with thousands of alternatives, and the published tables of the baselines."""

import numpy as np
from flow_line_table import flow_line
from publishing import LARGE_SEED, SEED, gain, pcs, publish, run

from rs_gym import make_scenario
from rs_train import compare, evaluate

UNKNOWN = {"prior_var": np.inf, "noise_var": None, "n0": 2}
NO_WARM_UP = {"prior_var": 1e6, "noise_var": 1, "n0": 0}  # the published forms use sample means


def slippage(n, samples_each, **arguments):
    means = np.where(np.arange(n) == 0, 0.1, 0.0)
    return make_scenario(true_means=means, budget=samples_each * n, **arguments)


def half_budget():
    rows = []
    for name, budget in (("large", 15_000), ("large-noisy", 60_000)):
        scenario = make_scenario(name, budget=budget)
        episodes = {"screen": 2000, "halving": 400}
        cells = {
            agent: pcs(evaluate(agent, scenario, n, LARGE_SEED)) for agent, n in episodes.items()
        }
        rows.append({"scenario": name, "budget": f"{budget:,}"} | cells)
    publish("half-budget", rows)


def group_size():
    rows = []
    for name in ("large", "large-noisy"):
        for size, episodes in ((10, 400), (100, 60)):
            result = evaluate(f"dcr[group_size={size}]:alpharank", name, episodes, LARGE_SEED)
            rows.append(
                {
                    "scenario": name,
                    "M": size,
                    "episodes": episodes,
                    "PCS": pcs(result),
                    "seconds a selection": f"{result.seconds_per_decision * result.budget:.2f}",
                }
            )
    publish("group-size", rows)


def published_fbkt():
    table = {
        10: (0.774, 0.879, 0.985),
        100: (0.761, 0.871, 0.897),
        1000: (0.747, 0.871, 0.724),
        10_000: (0.748, 0.868, 0.487),
    }
    rows = []
    for n, published in table.items():
        scenario, episodes = slippage(n, 1500, **NO_WARM_UP), int(np.clip(200_000 // n, 60, 2000))
        results = [
            evaluate(f"fbkt[phi={phi},published=true]", scenario, episodes, SEED) for phi in (3, 2)
        ]
        # Equal allocation is a warm-up that takes the whole budget.
        results.append(evaluate("ea", slippage(n, 1500, n0=1500), episodes, SEED))
        cells = [f"{pcs(r)} ({p:.3f})" for r, p in zip(results, published, strict=True)]
        rows.append({"N": f"{n:,}"} | dict(zip(("φ = 3", "φ = 2", "EA"), cells, strict=True)))
    publish("published-fbkt", rows)


def published_flow_line():
    table = {30: (0.314, 0.374, 0.482), 50: (0.314, 0.412, 0.574), 100: (0.400, 0.464, 0.632)}
    agents = {
        "FBKT": "fbkt[published=true]",
        "seeded FBKT": "fbkt[published=true,seeded=true]",
        "halving": "halving[published=true]",
    }
    rows = []
    for each, published in table.items():
        results = compare(agents, flow_line(each, **NO_WARM_UP), 500, SEED)
        cells = {r.agent: f"{pcs(r)} ({p:.3f})" for r, p in zip(results, published, strict=True)}
        rows.append({"samples a design": each} | cells)
    publish("published-flow-line", rows)


def screen_flow_line():
    rows = []
    for shared in (False, True):
        results = compare(
            ["screen", "halving"], flow_line(50, shared), 100 if shared else 500, LARGE_SEED
        )
        seeds = "shared" if shared else "independent"
        rows.append({"seeds": seeds} | {result.agent: pcs(result) for result in results})
    publish("flow-line", rows)


def one_good():
    rows = []
    for n, each, episodes in (
        (100, 300, 1000),
        (1000, 100, 400),
        (1000, 500, 200),
        (10_000, 100, 60),
    ):
        results = compare(["halving", "screen"], slippage(n, each, **UNKNOWN), episodes, LARGE_SEED)
        cells = {result.agent: pcs(result) for result in results}
        paired = {"paired gain": gain(results.difference(1))}
        rows.append({"N": f"{n:,}", "samples each": each} | cells | paired)
    publish("one-good", rows)


if __name__ == "__main__":
    run(half_budget, group_size, published_fbkt, published_flow_line, screen_flow_line, one_good)
