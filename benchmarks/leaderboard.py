"""Regenerate docs/leaderboard.md: every agent on every scenario that it suits."""

import argparse
import sys

import numpy as np
from learners import trained
from publishing import LARGE_SEED, SEED, gain, pcs, publish

from rs_agents import make_agent
from rs_agents.alpharank.weights import SHIPPED, load_model
from rs_agents.sb3.policy import ALGORITHMS
from rs_agents.specs import split_specs
from rs_gym import make_scenario
from rs_train import evaluate
from rs_train.evaluation.results import Difference, standard_error
from rs_train.sb3.recipe import SB3Recipe

FROM_PRIOR = ("high", "medium", "low", "unequal", "tight", "wide")
LARGE = ("large", "large-noisy")
RULES = ["ea", "ocba", "kg", "aoap", "sop", "ei", "ttts", "daa"]
ROLLOUTS = ["rollout:kg", "rollout:aoap"]
PROCEDURES = ["dcr:alpharank", "halving", "fbkt", "screen"]
SB3_MINUTES = 0.5


def fixed(means, noise_sd):
    unknown = {"prior_var": np.inf, "noise_var": None, "n0": 3}
    return make_scenario(true_means=means, true_noise_var=np.square(noise_sd), **unknown)


SCENARIOS = {name: make_scenario(name) for name in FROM_PRIOR + LARGE} | {
    "three": make_scenario(n_alternatives=3, n0=1, budget=30, prior_var=0.25, noise_var=[1, 4, 9]),
    "slippage": fixed([0] * 9 + [0.5], 1),
    "spaced": fixed(range(10), 6),
    "rising": fixed(range(10), np.linspace(2, 10, 10)),
    "falling": fixed(range(10), np.linspace(10, 2, 10)),
}


def untrained_agents(name):
    if name in LARGE:
        return PROCEDURES
    extra = ["optimal"] if name == "three" else [] if name in FROM_PRIOR else ["auto"]
    paper = ["alpharank:paper"] * (name in ("tight", "low"))
    return ["alpharank", *paper, *RULES, *ROLLOUTS, "halving", "fbkt", *extra]


def episodes_for(spec, name):
    problem = SCENARIOS[name].problem
    if name in LARGE:
        return 40
    work = 4e5 if spec in ROLLOUTS else 1e7
    return int(np.clip(work / (problem.n_alternatives * problem.steps), 40, 20_000))


def training_time(spec, name):
    if "alpharank" not in spec and spec not in ("auto", "screen"):
        return f"{SB3_MINUTES:g} min" if spec.startswith("sb3:") else ""
    weights = f"paper-{name}" if spec.endswith("paper") else "default"
    history = load_model(SHIPPED / f"{weights}.safetensors").notes["history"]
    return f"{history[-1]['seconds'] / 60:.0f} min"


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", default="", help="more specs, such as module:Class")
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    parser.add_argument(
        "--all-algorithms-on",
        nargs="*",
        choices=FROM_PRIOR,
        default=["tight"],
        help="PPO is on all",
    )
    arguments = parser.parse_args()
    sys.path.append(".")
    own = split_specs(arguments.agents)
    for spec in own:  # fail before the training
        make_agent(spec, SCENARIOS[arguments.scenarios[0]].problem)

    recipes = [
        SB3Recipe(algorithm=algorithm, scenario={"scenario": name}, minutes=SB3_MINUTES, seed=101)
        for name in arguments.scenarios
        for algorithm in (ALGORITHMS if name in arguments.all_algorithms_on else ["ppo"])
        if name in FROM_PRIOR
    ]
    models = list(zip(recipes, trained(recipes), strict=True))
    for name in arguments.scenarios:
        learners = [spec for recipe, spec in models if recipe.scenario["scenario"] == name]
        added = [f"dcr:{spec}" for spec in own] if name in LARGE else own
        publish(f"board-{name}", board(name, untrained_agents(name) + learners + added))


if __name__ == "__main__":
    main()
