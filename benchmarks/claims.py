"""The claims reported for AlphaRank, measured. docs/claims.md discusses them."""

import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from publishing import SEED, pcs, publish, publish_picture, run
from scipy.special import ndtri

from rs_agents import make_agent
from rs_agents.exact.solution import Solution
from rs_gym import Belief, make_scenario, posterior_pcs
from rs_gym.episodes import Episodes
from rs_train import compare, evaluate
from rs_train.alpharank.recipe import make_recipe
from rs_train.alpharank.training import train_alpharank
from rs_train.evaluation.plots import draw_curves

RULES = ["ea", "ocba", "aoap", "kg"]


def panels(count):
    figure = Figure(figsize=(4.6 * max(count, 1.3), 3.7), dpi=110, layout="constrained")
    every = figure.subplots(1, count, squeeze=False)[0]
    for axes in every:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, every


def decisions(spec, scenario, episodes):
    """Each step's belief and actions."""
    batch = Episodes.begin(scenario, SEED, range(episodes))
    policy = make_agent(spec, scenario.problem)
    for _ in range(scenario.problem.steps):
        actions = policy.act(batch.belief)
        yield batch.belief, actions
        batch.sample(actions[None])


def savings():
    figure, every = panels(2)
    rows = []
    for name, axes in zip(("high", "low"), every, strict=True):
        for agent, episodes, points in (("rollout:kg", 1000, 5), ("alpharank", 10_000, 9)):
            results = compare([*RULES, agent], name, episodes, SEED, budgets=points)
            row = {"scenario": name, "agent": agent, "its PCS": pcs(results[agent])}
            for rule in RULES:
                needed = results[agent].budget_to_reach(results[rule].pcs)
                saved = "none" if needed is None else f"{1 - needed / 200:.0%}"
                row[f"saved on {rule}"] = f"{saved} ({results[rule].pcs:.3f})"
            rows.append(row)
            if agent == "rollout:kg":
                budgets, values, errors = np.array(results[agent].curve).T
                axes.errorbar(budgets, values, errors, fmt="kx", label=agent, zorder=3)
        draw_curves(axes, results)
        axes.set_title(f"{name} confidence")
    publish("savings", rows)
    publish_picture("pcs-by-budget", figure)


def rounds():
    figure, (axes,) = panels(1)
    rows = []
    for base in ("ea", "kg", "aoap"):
        fit = {"method": "rollout", "states": 60_000, "epochs": 10}
        stages = [{**fit, "base": base}, {**fit, "rounds": 2}]
        settings = {"network": "paper", "scenarios": ["tight"], "seed": SEED, "stages": stages}
        with tempfile.TemporaryDirectory() as folder:
            history = train_alpharank(make_recipe(settings), Path(folder) / "w").notes["history"]
        values = [evaluate(base, "tight", 200_000, SEED).pcs, *(e["pcs"] for e in history[1:])]
        axes.plot(values, "o-", label=f"from {base}")
        cells = {f"round {r}" if r else "its PCS": f"{v:.3f}" for r, v in enumerate(values)}
        rows.append({"base": base} | cells)
    axes.set(xlabel="round (0 is the base policy)", ylabel="held-out PCS", xticks=range(4))
    axes.legend(frameon=False)
    publish("rounds", rows)
    publish_picture("rounds", figure)


def improvement():
    scenario = make_scenario(n_alternatives=3, n0=1, budget=15, prior_var=0.25, noise_var=[1, 4, 9])
    problem, runs = scenario.problem, [2, 8, 32, 128, 512, 2048]
    figure, every = panels(2)
    rows = []
    for base, axes in zip(("ea", "aoap"), every, strict=True):
        solution = Solution(problem, make_agent(base, problem))
        changes = {k: [] for k in runs}
        for belief, actions in decisions(base, scenario, 150):
            exact, episodes = solution.q_values(belief), np.arange(belief.n_episodes)
            for k in runs:
                plain = {"runs": k, "horizon": None, "adaptive": False, "evidence": 0}
                chosen = make_agent(f"rollout:{base}", problem, **plain).act(belief)
                changes[k] += list(exact[episodes, chosen] - exact[episodes, actions])
        change = np.array(list(changes.values()))
        # Differences below the exact solution's own error count as none.
        better, worse = (change > 2e-4).mean(axis=1), (change < -2e-4).mean(axis=1)
        axes.semilogx(runs, better, "o-", label="better than the base's action")
        axes.semilogx(runs, worse, "o-", label="worse")
        axes.set(title=f"base {base}", xlabel="runs K", ylabel="share of decisions", ylim=(0, 0.5))
        axes.legend(frameon=False)
        cells = {
            f"K = {k}": f"{b:.0%} / {w:.1%}" for k, b, w in zip(runs, better, worse, strict=True)
        }
        rows.append({"base": base} | cells)
    publish("improvement", rows)
    publish_picture("improvement", figure)


def allocation():
    cases = {
        "low": (0.001, 1, 5, 60),
        "medium": (0.1, 1, 1, 30),
        "high": (1, 1, 1, 20),
        "low, unequal": (0.001, [1, 4, 9], 5, 60),
        "high, unequal": (4, [1, 4, 9], 1, 30),
    }
    agents = ["optimal", "alpharank", "kg", "aoap", "ocba", "ea"]
    shares = np.zeros((2, len(cases), len(agents)))
    for c, (prior_var, noise_var, n0, budget) in enumerate(cases.values()):
        scenario = make_scenario(
            n_alternatives=3, prior_var=prior_var, noise_var=noise_var, n0=n0, budget=budget
        )
        for a, agent in enumerate(agents):
            steps = [
                (np.mean(actions == belief.leaders()[0]), np.mean(actions == 2))
                for belief, actions in decisions(agent, scenario, 10_000)
            ]
            shares[:, c, a] = np.mean(steps, axis=0)
    figure, every = panels(2)
    for axes, share, what, shown in zip(
        every, shares, ("the leader", "the noisiest"), (slice(None), slice(3, None)), strict=True
    ):
        places = np.arange(len(cases))[shown]
        for a, agent in enumerate(agents):
            axes.bar(places + (a - 2.5) * 0.14, share[shown, a], 0.14, label=agent)
        axes.set_xticks(places, [name.replace(", ", ",\n") for name in cases][shown])
        axes.set(xlabel="confidence", ylabel=f"share of decisions on {what}")
    every[1].legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    rows = [
        {"confidence": name}
        | {
            agent: f"{shares[0, c, a]:.0%}" + f" / {shares[1, c, a]:.0%}" * ("unequal" in name)
            for a, agent in enumerate(agents)
        }
        for c, name in enumerate(cases)
    ]
    publish("allocation", rows)
    publish_picture("allocation", figure)


def close_means():
    means, rows = [0.001, 0.002, 0.005], []
    for budget in (60, 600):
        scenario = make_scenario(true_means=means, prior_var=0.001, budget=budget)
        results = compare(["alpharank", "ocba", "sop"], scenario, 20_000, SEED)
        bound = {"budget": budget, "bound": f"{1 / 3 + 0.001 * budget**0.5:.3f}"}
        rows.append(bound | {result.agent: pcs(result) for result in results})
    publish("close-means", rows)

    # With fixed counts, the chance that the best has the largest sample mean is the same integral
    # as the posterior PCS.
    counts = np.array([[10, 10, n] for n in (10, 20, 100, 1000)])
    belief = Belief.from_statistics(
        counts=counts, remaining=0, sample_mean=means, prior_var=np.inf, noise_var=1
    )
    rows = [
        {"samples of the best": n, "correlation": f"{10 / (n + 10):.2f}", "PCS": f"{value:.3f}"}
        for n, value in zip(counts[:, 2], posterior_pcs(belief), strict=True)
    ]
    publish("induced-correlation", rows)


def harmful_sample():
    outcomes = 100_000  # evenly spaced quantiles of the sample
    counts = np.zeros((outcomes, 6))
    prior = {"prior_mean": [0.01, 0, 0, 0, 0, 0], "prior_var": [4, 1, 1, 1, 1, 1]}
    belief = Belief.from_statistics(counts=counts, remaining=1, noise_var=100, **prior)
    row = {"PCS before": f"{posterior_pcs(belief)[0]:.3f}"}
    samples = (1 + 100) ** 0.5 * ndtri((np.arange(outcomes) + 0.5) / outcomes)
    belief.update(np.ones((1, outcomes), np.int64), samples[None])
    row["the leader changes"] = f"{np.mean(belief.leaders()[0] == 1):.0%}"
    publish("harmful-sample", [row | {"mean PCS after": f"{posterior_pcs(belief).mean():.3f}"}])


if __name__ == "__main__":
    run(savings, rounds, improvement, allocation, close_means, harmful_sample)
