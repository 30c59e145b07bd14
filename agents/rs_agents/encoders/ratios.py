"""Inputs for a network that are free of shift, scale and label order: all are ratios.

For alternative i with posterior variance v, noise variance s² and R samples left:

- z is its gap to the leader over the standard deviation of that gap. The leader takes the z of its
  nearest rival.
- t is the standard deviation of the move in its mean if it got a quarter of the samples left, and g
  the move that would change the selection.

With a `top` above 1, all that lead count as leaders, and gaps are to the nearest on the other side.
With a cost, R is at most the samples that 0.05 would buy, since the cap says little.
"""

import math
from enum import IntEnum
from typing import Any

import numpy as np

from rs_agents.boundary import boundary
from rs_agents.encoders.base import Encoder, ranks
from rs_gym import Belief
from rs_gym._support import Bools, Floats, batch_kernel, inlined
from rs_gym._support.vectormath import exp, log


class Feature(IntEnum):
    """Their order is that of stored weights. Unbounded ones are given as logarithms."""

    ONE = 0
    IS_LEADER = 1
    RIVAL_WEIGHT = 2  # its weight in its side's pool, less 1 for a leader
    Z = 3
    Z_PAST_NEAREST = 4  # (z² − the least z²) / 2
    REACH = 5  # g / t
    REACH_PAST_NEAREST = 6
    VAR_OVER_NOISE = 7
    BUDGET_PRECISION = 8  # v R / s²
    VAR_OVER_LEADERS = 9  # for the leader, its nearest rival's
    MOVE_OVER_LARGEST = 10  # t over the largest t
    GAP_IN_OWN_SDS = 11  # g / √v
    BEHIND_RUNNER_UP = 12  # or ahead of the last leader; in units of t
    PRIOR_SHARE = 13  # of the posterior's precision
    PRIOR_IS_FLAT = 14
    NOISE_DOUBT = 15  # falls with the count; 0 if the noise is known
    RIVALS = 16  # the sum of the rivals' weights
    SIZE = 17  # N
    LEAST_Z = 18
    LAST_STEPS = 19  # 1 / R


N_FEATURES, N_POOLS = len(Feature), 3
_LEADER, _RIVALS, _ALL = range(N_POOLS)
_USUAL_OUTLAY = 0.05


def ratio_features(belief: Belief, spare_rows: int = 0) -> tuple[Floats, Floats]:
    """Features and pooling weights, of shape (features or pools, alternatives, episodes).

    The pools are the leaders and their rivals, each weighted by exp(−z²/2), and all alternatives
    equally. `spare_rows` more features are left for the caller to fill.
    """
    remaining = belief.remaining.copy()
    if belief.sample_cost:
        np.minimum(remaining, max(_USUAL_OUTLAY / belief.sample_cost, 1), out=remaining)
    features = np.empty((N_FEATURES + spare_rows, *belief.mask.T.shape), np.float32)
    pools = _features(
        belief.posterior_mean.T,
        belief.posterior_var.T,
        belief.noise_var.T,
        belief.prior_precision.T,
        belief.counts.T,
        belief.mask.T,
        remaining,
        float(not belief.noise_known),
        tuple(boundary(belief)),
        features,
    )
    return features, pools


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
    near: tuple[Any, ...],
    out: Floats,
    n_episodes: int = 1,
) -> Floats:
    n_alternatives, (inside, z, opposite_var, top_mean, second_mean) = len(mean), near
    far = 1e15
    move, reach = np.empty_like(mean), np.empty_like(mean)
    least_z, size = np.full(n_episodes, far), np.zeros(n_episodes)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            least_z[e] = min(z[i, e], least_z[e])
            size[e] += mask[i, e]

    pools = np.empty((N_POOLS, n_alternatives, n_episodes), np.float32)
    least_reach, most_move, rivals = np.full(n_episodes, far), np.zeros(n_episodes), 1e-30 * size
    leaders = np.zeros(n_episodes)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            ahead = var[i, e] * max(remaining[e] / 4, 1.0)
            move[i, e] = math.sqrt(var[i, e] * ahead / (ahead + noise[i, e]))
        for e in range(n_episodes):
            m = mean[i, e]
            reach[i, e] = min(max(top_mean[e] - m, m - second_mean[e]) / move[i, e], far)
        for e in range(n_episodes):
            own_reach, own_move, present = reach[i, e], move[i, e], mask[i, e]
            least_reach[e] = min(least_reach[e], own_reach if present else far)
            most_move[e] = max(most_move[e], own_move if present else 0.0)
        for e in range(n_episodes):
            weight = exp(max(0.5 * (least_z[e] - z[i, e]) * (least_z[e] + z[i, e]), -30.0))
            leading, trailing = weight * inside[i, e], weight * (mask[i, e] & ~inside[i, e])
            pools[_LEADER, i, e], pools[_RIVALS, i, e] = leading, trailing
            leaders[e] += leading
            rivals[e] += trailing

    shared = np.empty((N_FEATURES, n_episodes))
    for e in range(n_episodes):
        shared[Feature.RIVALS.value, e] = _bounded_log(rivals[e]) / 2
        shared[Feature.SIZE.value, e] = log(size[e]) / 2 - 1
        shared[Feature.LEAST_Z.value, e] = _squash(least_z[e])
        shared[Feature.LAST_STEPS.value, e] = 1 / max(remaining[e], 1.0)

    for i in range(n_alternatives):
        for e in range(n_episodes):
            pools[_LEADER, i, e] /= leaders[e]
            pools[_RIVALS, i, e] /= rivals[e]
            pools[_ALL, i, e] = mask[i, e] / size[e]
        for e in range(n_episodes):
            out[Feature.ONE.value, i, e] = 1.0
            out[Feature.IS_LEADER.value, i, e] = inside[i, e]
            out[Feature.RIVAL_WEIGHT.value, i, e] = pools[_RIVALS, i, e] + (
                pools[_LEADER, i, e] - inside[i, e]
            )
        for e in range(n_episodes):
            own_z, least = z[i, e], least_z[e]
            out[Feature.Z.value, i, e] = _squash(own_z)
            out[Feature.Z_PAST_NEAREST.value, i, e] = _squash(
                0.5 * (own_z - least) * (own_z + least)
            )
        for e in range(n_episodes):
            own, least = reach[i, e], least_reach[e]
            out[Feature.REACH.value, i, e] = _squash(own)
            out[Feature.REACH_PAST_NEAREST.value, i, e] = _squash(
                0.5 * abs(own - least) * (own + least)
            )
        for e in range(n_episodes):
            out[Feature.VAR_OVER_NOISE.value, i, e] = _bounded_log(var[i, e] / noise[i, e]) / 2 + 1
            out[Feature.BUDGET_PRECISION.value, i, e] = (
                _bounded_log(var[i, e] / noise[i, e] * remaining[e]) / 2
            )
        for e in range(n_episodes):
            ratio = _bounded_log(var[i, e] / opposite_var[i, e])
            out[Feature.VAR_OVER_LEADERS.value, i, e] = -ratio if inside[i, e] else ratio
            out[Feature.MOVE_OVER_LARGEST.value, i, e] = _bounded_log(move[i, e] / most_move[e])
        for e in range(n_episodes):
            out[Feature.GAP_IN_OWN_SDS.value, i, e] = _squash(
                reach[i, e] * move[i, e] / math.sqrt(var[i, e])
            )
        for e in range(n_episodes):
            out[Feature.BEHIND_RUNNER_UP.value, i, e] = _squash(
                max(second_mean[e] - mean[i, e], mean[i, e] - top_mean[e]) / move[i, e]
            )
        for e in range(n_episodes):
            out[Feature.PRIOR_SHARE.value, i, e] = var[i, e] * precision[i, e]
            out[Feature.PRIOR_IS_FLAT.value, i, e] = precision[i, e] == 0
        for e in range(n_episodes):
            out[Feature.NOISE_DOUBT.value, i, e] = 2 * unknown / math.sqrt(counts[i, e] + 2)
        for k in range(Feature.RIVALS.value, N_FEATURES):
            for e in range(n_episodes):
                out[k, i, e] = shared[k, e]
    return pools


class Ratios(Encoder):
    """In float32, with 1 / rank. All lie within `bound`, as logarithms of bounded ratios."""

    names = (*(feature.name.lower() for feature in Feature), "inverse_rank")
    bound = 100.0

    def features(self, belief: Belief) -> Floats:
        return np.concatenate(
            [ratio_features(belief)[0], [1 / (1 + ranks(belief))]], dtype="float32"
        )
