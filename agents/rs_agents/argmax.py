"""From a number for each alternative to one action. Arrays are alternatives x episodes."""

import numpy as np

from rs_gym._support.arrays import Bools, Floats, Ints
from rs_gym._support.compiling import batch_kernel


@batch_kernel
def largest(values: Floats, mask: Bools, n_episodes: int = 1) -> Ints:
    """Each episode's first largest value outside the padding."""
    n_alternatives = len(values)
    actions, top = np.zeros(n_episodes, np.int64), np.full(n_episodes, -np.inf)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            # Loading before choosing gives a vector blend; choosing between loads gives a gather.
            value, best, action = values[i, e], top[e], actions[e]
            larger = mask[i, e] & (value > best)
            actions[e] = i if larger else action
            top[e] = value if larger else best
    return actions


def furthest_below_share(weights: Floats, counts: Floats, mask: Bools) -> Ints:
    """argmax (t + 1) wᵢ − nᵢ, with t the samples so far and w the weights, which it overwrites."""
    _to_shortfalls(weights, counts, mask)
    return largest(weights, mask)


@batch_kernel
def _to_shortfalls(weights: Floats, counts: Floats, mask: Bools, n_episodes: int = 1) -> None:
    n_alternatives = len(counts)
    scale, total = np.ones(n_episodes), np.zeros(n_episodes)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            scale[e] += counts[i, e] * mask[i, e]
            total[e] += weights[i, e]
    for e in range(n_episodes):
        scale[e] = scale[e] / total[e] if total[e] > 0 else 0.0
    for i in range(n_alternatives):
        for e in range(n_episodes):
            weights[i, e] = scale[e] * weights[i, e] - counts[i, e]
