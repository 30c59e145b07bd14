"""Tuning the allocation by an evolution strategy (Salimans and others, 2017).

Each episode is played twice on the same rows, with opposite changes to the weights. The objective
is the logarithm of the runs that a study needs for its regret, so that all studies count alike.
"""

from concurrent.futures import Executor
from functools import partial

import numpy as np

from rs_agents.alpharank.network import Weights
from rs_agents.study.allocation import Contexts, Terms
from rs_gym._support import Floats
from rs_train.race.playing import Draw, race

_PAIRS = 12  # of episodes, on each study
# How far each term's weights are moved, for a like change in the shares.
_SPREADS = np.array(
    Terms(rank=0.25, top=1.0, z=0.25, runs=0.15, noise=0.15, upset=0.15, gain=0.15)
)[:, None]


def initial_allocation() -> Floats:
    """By rank and z-score alone, ever more steeply as the budget goes, except in a flat study."""
    weights = np.zeros((len(Terms._fields), len(Contexts._fields)))
    weights[:3, :2] = np.array([[-1.5, -1.0], [0, 0], [-1.35, 0]])
    weights[0, Contexts._fields.index("flat")] = 0.6
    return weights


def tune_allocation(
    weights: Weights, draw: Draw, steps: int, studies: int, seed: int, executor: Executor
) -> Weights:
    """The mean of the last half of the steps, each of which plays twice `studies` studies."""
    allocation, path = weights["allocation"], []
    for step in range(steps):
        task = partial(_slope, {**weights, "allocation": allocation}, draw, studies)
        slope = np.mean(list(executor.map(task, [[seed, step, half] for half in (0, 1)])), axis=0)
        allocation = allocation - 6.0 * _SPREADS * slope
        path.append(allocation)
    return {**weights, "allocation": np.mean(path[steps // 2 :], axis=0)}


def _slope(weights: Weights, draw: Draw, studies: int, seed: list[int]) -> Floats:
    rng, slopes = np.random.default_rng(seed), []
    for _ in range(studies):
        changes = rng.standard_normal((_PAIRS, *weights["allocation"].shape))
        changed = weights["allocation"] + _SPREADS * np.concatenate([changes, -changes]) / 2
        numbers = np.tile(np.arange(_PAIRS), 2)
        played = race(
            draw(rng), {**weights, "allocation": changed}, int(rng.integers(2**62)), numbers
        )
        *_, episodes = played
        regrets = episodes.loss(episodes.select()).reshape(2, _PAIRS)
        relative = (regrets[0] - regrets[1]) / (regrets.mean() + regrets.max() / _PAIRS + 1e-300)
        # The rarer the misses, the faster regret falls with the budget, so a change saves less.
        elasticity = 0.2 - np.log((regrets > 0).mean() + 0.01)
        slopes.append(np.tensordot(relative, changes, 1) / _PAIRS / elasticity)
    return np.asarray(np.mean(slopes, axis=0))
