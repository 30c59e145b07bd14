"""How near each alternative is to the other side: the leading `top`, against the rest."""

import math
from typing import NamedTuple

import numpy as np

from rs_gym import Belief
from rs_gym._support import Bools, Floats, Ints, batch_kernel

FAR = 1e15


class Boundary(NamedTuple):
    """Arrays are alternatives x episodes, or have one number for each episode.

    Attributes:
        inside: Whether it is among those that lead.
        z: Its least gap to one on the other side, over the standard deviation of that gap.
        opposite_var: The posterior variance of that one.
        last_in, first_out: The posterior means on either side of the boundary.
    """

    inside: Bools
    z: Floats
    opposite_var: Floats
    last_in: Floats
    first_out: Floats


def boundary(belief: Belief) -> Boundary:
    """It takes time in proportion to `top` x N."""
    mean, var = belief.posterior_mean.T, belief.posterior_var.T
    return Boundary(*_measure(mean, var, belief.mask.T, np.ascontiguousarray(belief.leading().T)))


@batch_kernel
def _measure(
    mean: Floats, var: Floats, mask: Bools, leading: Ints, n_episodes: int = 1
) -> tuple[Bools, Floats, Floats, Floats, Floats]:
    inside, z, opposite_var = np.zeros_like(mask), np.full_like(mean, FAR), np.empty_like(mean)
    last_in, first_out = np.full(n_episodes, np.inf), np.full(n_episodes, -np.inf)
    own_mean, own_var = np.empty(n_episodes), np.empty(n_episodes)
    least, rival_var, pair = np.empty(n_episodes), np.empty(n_episodes), np.empty(n_episodes)
    for k in range(len(leading)):
        for e in range(n_episodes):
            inside[leading[k, e], e] = True
    for k in range(len(leading)):
        for e in range(n_episodes):
            own_mean[e], own_var[e] = mean[leading[k, e], e], var[leading[k, e], e]
            last_in[e], least[e], rival_var[e] = min(last_in[e], own_mean[e]), FAR, own_var[e]
        for i in range(len(mean)):
            for e in range(n_episodes):
                m, v, rival = mean[i, e], var[i, e], mask[i, e] & ~inside[i, e]
                pair[e] = min((own_mean[e] - m) / math.sqrt(own_var[e] + v), FAR) if rival else FAR
                first_out[e] = max(first_out[e], m if rival else -np.inf)
            for e in range(n_episodes):
                new, old, new_var, old_var = pair[e], z[i, e], own_var[e], opposite_var[i, e]
                opposite_var[i, e] = new_var if (k == 0) | (new < old) else old_var
                z[i, e] = min(new, old)
            for e in range(n_episodes):
                new, old, v, nearest = pair[e], least[e], var[i, e], rival_var[e]
                # Of tied rivals the least certain is the nearest, so that label order plays no
                # part.
                tied = (new == old) & (new < FAR)
                rival_var[e] = v if (new < old) | (tied & (v > nearest)) else nearest
                least[e] = min(new, old)
        for e in range(n_episodes):
            z[leading[k, e], e], opposite_var[leading[k, e], e] = least[e], rival_var[e]
    return inside, z, opposite_var, last_in, first_out
