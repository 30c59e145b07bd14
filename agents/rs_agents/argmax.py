"""From a number for each alternative to one action. Arrays are alternatives x episodes."""

import numpy as np

from rs_gym import Belief
from rs_gym._support import Bools, Floats, Ints, batch_kernel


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


def outside_padding(actions: Ints, belief: Belief) -> Ints:
    """A network that picks the padding has said nothing, so the least sampled goes next."""
    episodes, last = np.arange(belief.n_episodes), belief.n_alternatives - 1
    real = (actions <= last) & belief.mask[episodes, np.minimum(actions, last)]
    if belief.sample_cost is not None:
        real |= actions == belief.n_alternatives
    return np.where(real, actions, largest(-belief.counts.T, belief.mask.T))
