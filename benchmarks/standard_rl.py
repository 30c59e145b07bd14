"""How much of the gap from EA to KG each algorithm closes, and what each part of a recipe adds."""

from learners import trained
from publishing import SEED, pcs, publish, run

from rs_agents.sb3.policy import ALGORITHMS
from rs_train import compare
from rs_train.sb3.recipe import SB3Recipe

PLAIN = {"features": False, "shared": False, "tuned": False, "reward": "correct"}


def measure(name, cases):
    """`cases` are (label, scenario, arguments of the recipe)."""
    recipes = [
        SB3Recipe(**{"algorithm": "ppo", "seed": 101, **changes}, scenario={"scenario": scenario})
        for _, scenario, changes in cases
    ]
    rows = []
    for (label, scenario, _), spec in zip(cases, trained(recipes), strict=True):
        results = compare(
            ["ea", "kg", spec], scenario, 4000 if scenario == "wide" else 30_000, SEED
        )
        gap, behind = results.difference("kg").mean, results.difference(2, "kg")
        closed = f"{1 + behind.mean / gap:.1%} ± {behind.stderr / gap:.1%}"
        rows.append(
            {
                "learner": label,
                "scenario": scenario,
                "PCS": pcs(results[2], 4),
                "gap closed": closed,
            }
        )
    publish(name, rows)


def algorithms():
    cases = [(name, "tight", {"algorithm": algorithm}) for algorithm, name in ALGORITHMS.items()]
    measure("learners", [*cases, *(("PPO", name, {}) for name in ("medium", "low", "wide"))])


def defaults():
    cases = [
        (f"default {algorithm.upper()}", "tight", {"algorithm": algorithm, **PLAIN})
        for algorithm in ("ppo", "a2c", "dqn")
    ]
    measure("ppo-defaults", cases)


def parts():
    labels = {
        "features": "without features",
        "shared": "without shared weights",
        "reward": "with the 0/1 reward",
        "tuned": "with SB3's hyperparameters",
    }
    changes = {"the whole recipe": {}} | {label: {k: PLAIN[k]} for k, label in labels.items()}
    measure("ppo-parts", [(label, "tight", c | {"minutes": 1}) for label, c in changes.items()])


if __name__ == "__main__":
    run(algorithms, defaults, parts)
