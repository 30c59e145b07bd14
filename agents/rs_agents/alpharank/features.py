"""Inputs for a network that are free of shift, scale and label order: all are ratios.

For alternative i with posterior variance v, noise variance s² and R samples left:

- z is its gap to the leader over the standard deviation of that gap. The leader takes the z of its
  nearest rival.
- t is the standard deviation of the move in its mean if it got a quarter of the samples left, and g
  the move that would change the selection.
"""

import math

import numpy as np

from rs_gym import Belief
from rs_gym._support.arrays import Bools, Floats, Ints
from rs_gym._support.compiling import batch_kernel, inlined
from rs_gym._support.vectormath import exp, log

N_FEATURES = 20
N_POOLS = 3


def ratio_features(belief: Belief) -> tuple[Floats, Floats]:
    """Features and pooling weights, of shape (features or pools, alternatives, episodes).

    The pools are the leader, its rivals weighted by exp(−z²/2), and all alternatives equally.
    """
    return _features(
        belief.posterior_mean.T,
        belief.posterior_var.T,
        belief.noise_var.T,
        belief.prior_precision.T,
        belief.counts.T,
        belief.mask.T,
        belief.remaining,
        float(not belief.noise_known),
        *belief.leaders(),
    )


def ranks(belief: Belief) -> Ints:
    """By posterior mean, from 0 for the leader, as alternatives x episodes. Padding comes last."""
    means = np.where(belief.mask, -belief.posterior_mean, np.inf)
    return means.argsort(axis=1, kind="stable").argsort(axis=1).T


@inlined
def _squash(x: float) -> float:
    return log(1 + min(x, 1e30))


@inlined
def _bounded_log(x: float) -> float:
    return log(min(max(x, 1e-6), 1e6))


@batch_kernel
def _features(
    mean: Floats,
    var: Floats,
    noise: Floats,
    precision: Floats,
    counts: Floats,
    mask: Bools,
    remaining: Floats,
    unknown: float,
    leader: Ints,
    top_mean: Floats,
    top_var: Floats,
    n_episodes: int = 1,
) -> tuple[Floats, Floats]:
    n_alternatives = len(mean)
    far = 1e15
    z, move, reach = np.empty_like(mean), np.empty_like(mean), np.empty_like(mean)
    least_z, rival_var = np.full(n_episodes, far), top_var.copy()
    second_mean, size = np.full(n_episodes, -np.inf), np.zeros(n_episodes)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            m, v = mean[i, e], var[i, e]
            rival = mask[i, e] & (i != leader[e])
            z[i, e] = min((top_mean[e] - m) / math.sqrt(top_var[e] + v), far) if rival else far
            second_mean[e] = max(second_mean[e], m if rival else -np.inf)
        for e in range(n_episodes):
            own_z, v, least, nearest = z[i, e], var[i, e], least_z[e], rival_var[e]
            # Of tied rivals the least certain is the nearest, so that label order plays no part.
            tied = (own_z == least) & (own_z < far)
            rival_var[e] = v if (own_z < least) | (tied & (v > nearest)) else nearest
            least_z[e] = min(own_z, least)
            size[e] += mask[i, e]

    pools = np.empty((N_POOLS, n_alternatives, n_episodes), np.float32)
    least_reach, most_move, rivals = np.full(n_episodes, far), np.zeros(n_episodes), 1e-30 * size
    for i in range(n_alternatives):
        for e in range(n_episodes):
            ahead = var[i, e] * max(remaining[e] / 4, 1.0)
            move[i, e] = math.sqrt(var[i, e] * ahead / (ahead + noise[i, e]))
        for e in range(n_episodes):
            reach[i, e] = min(abs(top_mean[e] - min(mean[i, e], second_mean[e])) / move[i, e], far)
        for e in range(n_episodes):
            own_reach, own_move, present = reach[i, e], move[i, e], mask[i, e]
            least_reach[e] = min(least_reach[e], own_reach if present else far)
            most_move[e] = max(most_move[e], own_move if present else 0.0)
        for e in range(n_episodes):
            weight = exp(max(0.5 * (least_z[e] - z[i, e]) * (least_z[e] + z[i, e]), -30.0))
            weight = weight if mask[i, e] & (i != leader[e]) else 0.0
            pools[1, i, e] = weight
            rivals[e] += weight

    shared = np.empty((4, n_episodes))
    for e in range(n_episodes):
        shared[0, e] = _bounded_log(rivals[e]) / 2
        shared[1, e] = log(size[e]) / 2 - 1
        shared[2, e] = _squash(least_z[e])
        shared[3, e] = 1 / max(remaining[e], 1.0)

    out = np.empty((N_FEATURES, n_alternatives, n_episodes), np.float32)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            pools[0, i, e] = i == leader[e]
            pools[1, i, e] /= rivals[e]
            pools[2, i, e] = mask[i, e] / size[e]
        for e in range(n_episodes):
            out[0, i, e], out[1, i, e], out[2, i, e] = 1.0, pools[0, i, e], pools[1, i, e]
        for e in range(n_episodes):
            own_z, least = z[i, e], least_z[e]
            own_z = least if i == leader[e] else own_z
            out[3, i, e] = _squash(own_z)
            out[4, i, e] = _squash(0.5 * (own_z - least) * (own_z + least))
        for e in range(n_episodes):
            own, least = reach[i, e], least_reach[e]
            out[5, i, e] = _squash(own)
            out[6, i, e] = _squash(0.5 * abs(own - least) * (own + least))
        for e in range(n_episodes):
            out[7, i, e] = _bounded_log(var[i, e] / noise[i, e]) / 2 + 1
            out[8, i, e] = _bounded_log(var[i, e] / noise[i, e] * remaining[e]) / 2
        for e in range(n_episodes):
            v, nearest = var[i, e], rival_var[e]
            out[9, i, e] = _bounded_log((nearest if i == leader[e] else v) / top_var[e])
            out[10, i, e] = _bounded_log(move[i, e] / most_move[e])
        for e in range(n_episodes):
            out[11, i, e] = _squash(reach[i, e] * move[i, e] / math.sqrt(var[i, e]))
        for e in range(n_episodes):
            out[12, i, e] = _squash(max(second_mean[e] - mean[i, e], 0.0) / move[i, e])
        for e in range(n_episodes):
            out[13, i, e] = var[i, e] * precision[i, e]
            out[14, i, e] = precision[i, e] == 0
        for e in range(n_episodes):
            out[15, i, e] = 2 * unknown / math.sqrt(counts[i, e] + 2)
        for k in range(4):
            for e in range(n_episodes):
                out[16 + k, i, e] = shared[k, e]
    return out, pools
