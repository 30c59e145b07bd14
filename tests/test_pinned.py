"""Seeded episodes and decisions, against those of the release that `stored/pinned.json` is from.

A change to an episode needs a new version of the environment. After a deliberate change to an
agent, `python tests/test_pinned.py NAME...` records those cases again.
"""

import json
import sys
from functools import partial
from unittest.mock import patch

import gymnasium as gym
import numpy as np
import pytest

from helpers import STORED, VARIANTS, normal
from rs_agents import select_best
from rs_gym import SCENARIOS, make_scenario
from rs_gym._support import randomness
from rs_gym.sb3 import make_vec_env
from rs_train import evaluate

PINNED = STORED / "pinned.json"
TABLE = np.random.default_rng(0).normal([0, 0.3, 0.5, 0.1], 1, (30, 4))
WORLDS = {name: {"scenario": name} for name in [*SCENARIOS, "family"]} | {
    "unknown noise": {"scenario": "medium", "noise_var": None, "reward": "shaped"},
    "fixed means": {"true_means": [0, 0.2, 0.1], "prior_var": 1, "reward": "opportunity_cost"},
    "table": {"replications": TABLE, "minimize": True, "reward": "posterior"},
    "simulator": {"simulator": normal, "true_means": [0, 1, 2], "budget": 20},
}
WORLDS |= {", ".join(variant): {"reward": "shaped", **variant} for variant in VARIANTS}
SPECS = [
    *("ea", "ocba", "kg", "aoap", "sop", "ei", "ttts", "daa", "alpharank", "rollout[runs=8]:kg"),
    *("dcr[group_size=3]:kg", "halving", "fbkt", "screen[finalists=3]", "auto"),
    *("random", "ucbe", "lucb", "ttei", "ocbam", "aoam", "sr", "kn"),
]


def episodes(world):
    """Two in a row, so that the second's seed is pinned too."""
    env, found = gym.make("RankSelection-v0", **world), []
    rng, n = np.random.default_rng(0), env.action_space.n
    for seed in (3, None):
        observation, total, ended = env.reset(seed=seed)[0], 0.0, False
        while not ended:
            observation, reward, ended, _, info = env.step(int(n * rng.random() ** 2))
            total += reward
        weights = rng.random(observation.size)
        found += [
            total,
            *np.ravel(info["selected"]),
            info["opportunity_cost"],
            observation @ weights,
        ]
    return found


def staggered():
    env = make_vec_env(4, seed=1, scenario="tight", reward="shaped", stagger=True)
    found = env.reset().sum(axis=1)
    return [*found, *sum(env.step(np.full(4, step % 10))[1].astype(float) for step in range(50))]


def decisions(spec, delta=0.0, **scenario):
    """On the environment's episodes, which are the pinned ones."""
    with patch.object(randomness, "FIRST_TEST_EPISODE", 0):
        result = evaluate(spec, make_scenario(**scenario), 8, seed=5, delta=delta)
    return [*result.scores, *result.costs, *result.shares]


def selection(agent):
    choice = select_best(normal, [0, 0.25, 0.5, 1], 50, agent=agent, seed=1, delta=0.1)
    return [choice.index, *choice.counts, *choice.means]


CASES = {f"episodes: {name}": partial(episodes, world) for name, world in WORLDS.items()}
CASES["episodes: staggered"] = staggered
CASES["episodes: evaluation"] = lambda: [*evaluate("ea", "tight", 8, seed=5).scores]
for spec in SPECS:
    CASES[f"known noise: {spec}"] = partial(decisions, spec, scenario="tight")
    CASES[f"table: {spec}"] = partial(decisions, spec, 0.1, replications=TABLE, budget=40)
    CASES[f"select_best: {spec}"] = partial(selection, spec)
for spec in ("alpharank:paper", f"sb3:ppo:{STORED / 'v1-ppo.zip'}", "optimal"):
    size = {} if spec == "alpharank:paper" else {"n_alternatives": 3, "budget": 9}
    CASES[f"known noise: {spec.split(':/')[0]}"] = partial(
        decisions, spec, scenario="tight", **size
    )


@pytest.mark.parametrize("case", CASES)
def test_it_is_as_it_was(case):
    assert CASES[case]() == pytest.approx(json.loads(PINNED.read_text())[case], rel=1e-6, abs=1e-7)


if __name__ == "__main__":
    pinned = json.loads(PINNED.read_text()) if PINNED.exists() else {}
    pinned |= {case: [float(f"{x:.9g}") for x in CASES[case]()] for case in sys.argv[1:] or CASES}
    lines = (f"{json.dumps(case)}: {json.dumps(values)}" for case, values in pinned.items())
    PINNED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
