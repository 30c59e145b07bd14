"""Regenerate docs/leaderboard.md: every agent on every scenario that it suits."""

import argparse
import sys
from itertools import product

import numpy as np
from learners import trained
from publishing import LARGE_SEED, SEED, gain, pcs, publish, publish_picture

import rs_gym
from rs_agents import make_agent
from rs_agents.alpharank.weights import SHIPPED, load_model
from rs_agents.sb3.policy import ALGORITHMS
from rs_agents.specs import split_specs
from rs_gym import make_scenario
from rs_train import compare, evaluate
from rs_train.evaluation.results import Difference, standard_error
from rs_train.sb3.recipe import SB3Recipe

FROM_PRIOR = ("high", "medium", "low", "unequal", "tight", "wide")
LARGE = ("large", "large-noisy")
NAMED = [name for name, named in rs_gym.SCENARIOS.items() if named.means]
RULES = ["ea", "random", "ocba", "kg", "aoap", "sop", "ei", "ttts", "ttei", "daa", "ucbe", "lucb"]
ROUNDS = ["halving", "sr", "fbkt", "kn"]
ROLLOUTS = ["rollout:kg", "rollout:aoap"]
PROCEDURES = ["dcr:alpharank", "halving", "fbkt", "screen"]
SCENARIOS = {name: make_scenario(name) for name in FROM_PRIOR + LARGE} | {
    "three": make_scenario(n_alternatives=3, n0=1, budget=30, prior_var=0.25, noise_var=[1, 4, 9])
}


def untrained_agents(name):
    if name in LARGE:
        return PROCEDURES
    paper = ["alpharank:paper"] * (name in ("tight", "low"))
    return ["alpharank", *paper, *RULES, *ROLLOUTS, *ROUNDS, *["optimal"] * (name == "three")]


def episodes_for(spec, name):
    problem = SCENARIOS[name].problem
    if name in LARGE:
        return 40
    work = 1.5e5 if spec in ROLLOUTS else 5e6
    return int(np.clip(work / (problem.n_alternatives * problem.steps), 40, 20_000))


def training_time(spec, name):
    if spec.startswith("sb3:"):
        return "3 min"
    if spec == "alpharank:paper":
        history = load_model(SHIPPED / f"paper-{name}.safetensors").notes["history"]
        return f"{history[-1]['seconds'] / 60:.0f} min"
    return "shipped" * ("alpharank" in spec or spec == "screen")


def budget_to_match(spec, scenario, episodes, seed, target):
    problem = scenario.problem
    plans = make_agent(spec, problem).plans_for_budget
    factors = (0.7, 1.2) if plans else (0.6, 0.8, 0.9, 1.1, 1.2, 1.3)
    budgets = [round(factor * problem.budget) for factor in factors]
    result = evaluate(spec, scenario, episodes, seed, budgets=budgets, target_pcs=target)
    needed = result.budget_to_reach(target)
    if needed is None:
        return result, f"> {result.curve[-1].budget:,}"
    return result, f"{'≤ ' if needed == budgets[0] else ''}{needed:,.0f}"


def board(name, specs):
    scenario, rows = SCENARIOS[name], []
    seed = LARGE_SEED if name in LARGE else SEED
    reference = evaluate(specs[0], scenario, episodes_for(specs[0], name), seed)
    for spec in specs:
        episodes = episodes_for(spec, name)
        theirs = reference.scores[:episodes]
        if spec == specs[0]:
            result, needed = reference, f"{reference.budget:,}"
        elif spec.startswith("sb3:") or spec in ("alpharank:paper", "optimal", *ROLLOUTS):
            result, needed = evaluate(spec, scenario, episodes, seed), ""
        else:
            result, needed = budget_to_match(spec, scenario, episodes, seed, theirs.mean())
        gains = result.scores - theirs
        row = {
            "agent": ":".join(spec.split(":")[:2]) if spec.startswith("sb3:") else spec,
            "PCS": pcs(result),
            "paired gain": gain(Difference(gains.mean(), standard_error(gains)))
            * (spec != specs[0]),
            "opportunity cost": f"{result.opportunity_cost:.3g}",
            "budget to match": needed,
            "µs a decision": f"{result.seconds_per_decision * 1e6:.3g}",
            "training": training_time(spec, name),
        }
        rows.append((-gains.mean(), len(rows), row))
    return [row for *_, row in sorted(rows)]


def named(own):
    specs = ["alpharank", *RULES, "lucb[scale=0.5]", *ROUNDS, "auto", *own]
    results = {
        name: compare(specs, name, 1500 if name.startswith("audibert") else 10_000, SEED)
        for name in NAMED
    }
    rows = []
    for spec in specs:
        gains, errors = np.array([each.difference(spec) for each in results.values()]).T
        mean = Difference(gains.mean(), np.linalg.norm(errors) / len(errors))
        cells = {n.replace("audibert-", "A"): f"{r[spec].pcs:.3f}" for n, r in results.items()}
        rows.append(
            (-mean.mean, {"agent": spec, **cells, "mean gain": gain(mean) * (spec != specs[0])})
        )
    publish("board-named", [row for _, row in sorted(rows, key=lambda row: row[0])])
    margins = []
    for name, each in results.items():
        rival = max(specs[1:], key=lambda spec, each=each: each[spec].pcs)
        margins.append(
            {
                "instance": name,
                "best other": rival,
                "alpharank's gain": gain(each.difference(0, rival)),
            }
        )
    publish("board-named-margins", margins)


def top(own):
    specs, rows = (
        [
            "alpharank",
            "ocbam",
            "aoam",
            "kg",
            "lucb[scale=0.5]",
            "sr",
            "ea",
            *own,
        ],
        [],
    )
    for (m, n), (each, n0) in product([(3, 10), (5, 20)], [(10, 2), (30, 10), (100, 10)]):
        scenario = make_scenario(n_alternatives=n, top=m, n0=n0, budget=each * n)
        results = compare(specs, scenario, int(2e7 / (each * n * n)), SEED)
        row = {"top": f"{m} of {n}", "budget": each * n, "n0": n0, "alpharank": pcs(results[0])}
        rows.append(row | {spec: gain(results.difference(spec)) for spec in specs[1:]})
    publish("board-top", rows)


def stopping(own):
    rows, specs = [], ["alpharank", "kg", "ocba", "aoap", "lucb", "ea", *own]
    for name, target, costs in (
        ("high", 0.892, [0.0016, 0.002, 0.0013, 0.001, 0.0003]),
        ("medium", 0.658, [0.0012, 0.0014, 0.001, 0.0007, 0.0003]),
    ):
        scenario = make_scenario(name, budget=1000, sample_cost=costs[0])
        results = compare(specs, scenario, 10_000, SEED, sample_costs=costs, target_pcs=target)
        for result in results:
            needed = result.samples_to_reach(target)
            rows.append(
                {
                    "scenario": name,
                    "agent": result.agent,
                    "PCS": pcs(result),
                    "mean samples": f"{result.mean_samples:.1f}",
                    "gain in return": gain(results.difference(result.agent))
                    * (result is not results[0]),
                    "samples to match": "not reached" if needed is None else f"{needed:.1f}",
                }
            )
        if name == "high":
            publish_picture("stopping", results.plot())
    publish("board-stopping", rows)

    rows = []
    for changes in (
        {"prior_var": 1, "sample_cost": 0.01},
        {"prior_var": 1, "sample_cost": 0.002},
        {"prior_var": 0.1, "sample_cost": 0.005},
        {"prior_var": 0.25, "noise_var": [1, 4, 9], "sample_cost": 0.003},
    ):
        scenario = make_scenario(n_alternatives=3, n0=1, budget=30, **changes)
        results = compare(["optimal", "alpharank", "kg", *own], scenario, 60_000, SEED)
        row = {name: changes.get(name, 1) for name in ("prior_var", "noise_var", "sample_cost")}
        row["optimal return"] = f"{make_agent('optimal', scenario.problem).pcs:.4f}"
        rows.append(row | {r.agent: gain(results.difference(r.agent)) for r in list(results)[1:]})
    publish("board-stopping-three", rows)


QUESTIONS = {"named": named, "top": top, "stopping": stopping}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", default="", help="more specs, such as module:Class")
    tables = [*SCENARIOS, *QUESTIONS]
    parser.add_argument("--scenarios", nargs="+", choices=tables, default=tables)
    parser.add_argument(
        "--all-algorithms-on",
        nargs="*",
        choices=FROM_PRIOR,
        default=["tight"],
        help="where the SB3 algorithms are trained",
    )
    arguments = parser.parse_args()
    sys.path.append(".")
    own = split_specs(arguments.agents)
    for spec in own:  # fail before the training
        make_agent(spec, SCENARIOS["tight"].problem)

    recipes = [
        SB3Recipe(algorithm=algorithm, scenario={"scenario": name}, seed=101)
        for name in arguments.scenarios
        if name in arguments.all_algorithms_on
        for algorithm in ALGORITHMS
    ]
    models = list(zip(recipes, trained(recipes), strict=True))
    for name in arguments.scenarios:
        if name in QUESTIONS:
            QUESTIONS[name](own)
            continue
        learners = [spec for recipe, spec in models if recipe.scenario["scenario"] == name]
        added = [f"dcr:{spec}" for spec in own] if name in LARGE else own
        publish(f"board-{name}", board(name, untrained_agents(name) + learners + added))


if __name__ == "__main__":
    main()
