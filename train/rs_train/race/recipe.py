"""The whole training: fit the network to races, tune the allocation on it, and go round again."""

from concurrent.futures import Executor
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from rs_agents.alpharank.network import Weights
from rs_agents.alpharank.weights import save_arrays
from rs_agents.study.model.network import FORMAT, VERSION
from rs_gym import Scenario
from rs_train.race.examples import collect, joined
from rs_train.race.fitting import fit_network, initial_network
from rs_train.race.playing import draw_scenario, scenario_of
from rs_train.race.stored import read_studies
from rs_train.race.studies import log_uniform
from rs_train.race.tuning import initial_allocation, tune_allocation
from rs_train.torch_setup import one_torch_thread

_PARTS = 8  # of each collection
# For each round: studies in each part, steps of the fit, and steps of the tuning.
_ROUNDS = np.array([[500, 10_000, 50], [1000, 20_000, 80], [2500, 60_000, 0]])
_STUDIES_PER_STEP = 80


def train_race(out: Path, executor: Executor, folder: Path | None, effort: float = 1.0) -> Weights:
    """`out` is written after each round. The network never sees the real studies in `folder`."""
    weights: Weights = initial_network(np.random.default_rng(0))
    weights = {**weights, "allocation": initial_allocation()}
    tuned = []
    for k, (studies, fits, tunings) in enumerate(np.ceil(effort * _ROUNDS).astype(int).tolist()):
        seeds = [[k, part] for part in range(_PARTS)]
        examples = joined(
            list(executor.map(partial(collect, weights, draw_for_fitting, studies), seeds))
        )
        with one_torch_thread():
            weights = fit_network(weights, examples, fits, k)
        if tunings:
            draw, studies = partial(draw_for_tuning, folder), int(effort * _STUDIES_PER_STEP) + 1
            weights = tune_allocation(weights, draw, tunings, studies, k, executor)
            tuned.append(weights["allocation"])
        kept = {**weights, "allocation": np.mean(tuned, axis=0)}  # a round's tuning is noisy
        real = list(read_studies(folder)) if folder else []
        save_arrays(out, FORMAT, VERSION, kept, {"effort": effort, "real studies": real})
    return kept


def draw_for_fitting(rng: Generator) -> Scenario:
    return draw_scenario(rng, 4000 if rng.random() < 0.04 else 300, 6000)


def draw_for_tuning(folder: Path | None, rng: Generator) -> Scenario:
    kind = rng.random()
    if folder and kind < 0.45:
        tables = list(read_studies(folder).values())
        table = tables[rng.integers(len(tables))]
        n = max(round(table.shape[1] * min(rng.uniform(0.3, 1.5), 1)), 2)
        each = log_uniform(rng, 3, max(3000 / table.shape[1], 12))
        return scenario_of(table[:, rng.permutation(table.shape[1])[:n]], round(n * each))
    if kind > 0.9:  # one good design among equals, which ranks alone would give up on
        n, each = round(log_uniform(rng, 20, 200)), log_uniform(rng, 30, 300)
        noise = rng.standard_normal((1000, n))
        lead = (np.arange(n) == rng.integers(n)) * rng.uniform(1, 2.2) / each**0.5
        return scenario_of(noise - noise.mean(axis=0) + lead, round(n * each))
    return draw_scenario(rng, 300, 3000)
