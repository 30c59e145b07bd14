"""The shipped networks against the classic rules."""

import numpy as np
from publishing import ROOT, SEED, gain, pcs, publish, run

from rs_agents.alpharank.weights import SHIPPED, load_model
from rs_gym import make_scenario
from rs_gym.family import Family
from rs_train import compare
from rs_train.evaluation.plots import plot_learning_curve

EPISODES = {
    "high": 80_000,
    "medium": 80_000,
    "low": 30_000,
    "unequal": 120_000,
    "wide": 10_000,
    "tight": 200_000,
}


def gains():
    rows = []
    for name, episodes in EPISODES.items():
        results = compare(["kg", "alpharank"], name, episodes, SEED)
        rows.append(
            {
                "scenario": name,
                "episodes": f"{episodes:,}",
                "KG": pcs(results[0], 4),
                "AlphaRank": pcs(results[1], 4),
                "paired gain": gain(results.difference(1)),
            }
        )
    publish("alpharank-gains", rows)


def unseen():
    rng, rows, margins = np.random.default_rng(SEED), [], []
    families = [Family(samples_each=(2, 100))] * 32
    families += [Family(n_alternatives=(500, 500), samples_each=(2, 8))] * 4
    for family in families:
        scenario = family.draw(rng)
        problem = scenario.problem
        if np.isinf(problem.prior_var).any():  # the second set of weights has tables of its own
            continue
        episodes = int(np.clip(3e7 / (problem.n_alternatives * problem.steps), 150, 20_000))
        results = compare(["alpharank", "ocba", "kg", "aoap"], scenario, episodes, SEED)
        best = max(list(results)[1:], key=lambda result: result.pcs).agent
        margins.append(results.difference(0, best))
        rows.append(
            {
                "N": problem.n_alternatives,
                "budget": problem.budget,
                "noise": "unknown" if problem.noise_var is None else "known",
                "episodes": episodes,
                "best rule": f"{best} {results[best].pcs:.3f}",
                "AlphaRank's gain": gain(margins[-1]),
            }
        )
    rows.sort(key=lambda row: row["N"])
    means, errors = np.array(margins).T
    mean = f"{means.mean():+.4f} ± {np.linalg.norm(errors) / len(errors):.4f}"
    behind = f"{np.sum(means < -0.003 - 2 * errors)} of {len(means)}"
    summary = {"mean gain": mean, "behind by over 0.003 + 2 standard errors": behind}
    publish("alpharank-unseen", rows)
    publish("alpharank-unseen-summary", [summary])


def other_fixed_means():
    """Problems of the literature's kinds, which no choice in training was made by."""
    ranks, normal = np.arange(1, 25), {"noise_var": None, "n0": 3}
    bernoulli = {"outcomes": "bernoulli", "n0": 1}
    problems = {
        "one good of 40, normal": {"true_means": 0.6 * np.eye(40)[0], "budget": 600, **normal},
        "one good of 5, noisy": {
            "true_means": np.eye(5)[0],
            "true_noise_var": [25, 9, 9, 9, 9],
            "budget": 300,
            **normal,
        },
        "power law, 25": {"true_means": [0, *-((ranks / 25) ** 0.6)], "budget": 1200, **normal},
        "two near and six far": {
            "true_means": [0, -0.15, -0.2, *[-1] * 6],
            "budget": 500,
            **normal,
        },
        "rare events, 8": {"true_means": np.linspace(0.01, 0.08, 8), "budget": 2000, **bernoulli},
        "nearly always, 12": {"true_means": [0.97, *[0.92] * 11], "budget": 1200, **bernoulli},
    }
    rows = []
    for name, arguments in problems.items():
        specs = ["alpharank", "kg", "ocba", "ttei", "ucbe", "sr"]
        results = compare(specs, make_scenario(**arguments), 3000, SEED)
        best = max(list(results)[1:], key=lambda result: result.pcs)
        rows.append(
            {
                "means": name,
                "budget": best.budget,
                "best rule": f"{best.agent} {best.pcs:.3f}",
                "AlphaRank's gain": gain(results.difference(0, best.agent)),
            }
        )
    publish("alpharank-fixed", rows)


def stages():
    history = load_model(SHIPPED / "default.safetensors").notes["history"]
    rows = [
        {
            "round": index,
            "method": entry["method"],
            "minutes": f"{entry['seconds'] / 60:.0f}",
            "held-out gain over KG": f"{entry['gain']:+.4f} ± {entry['stderr']:.4f}",
        }
        for index, entry in enumerate(history)
    ]
    publish("alpharank-stages", rows)
    plot_learning_curve(history, ROOT / "docs" / "img" / "learning-curve.png")


if __name__ == "__main__":
    run(gains, unseen, other_fixed_means, stages)
