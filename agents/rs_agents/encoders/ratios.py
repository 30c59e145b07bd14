"""Inputs for a network that are free of shift, scale and label order: all are ratios.

For alternative i with posterior variance v, noise variance s² and R samples left:

- z is its gap to the leader over the standard deviation of that gap. The leader takes the z of its
  nearest rival.
- t is the standard deviation of the move in its mean if it got a quarter of the samples left, and g
  the move that would change the selection.
"""

import math
from enum import IntEnum

import numpy as np

from rs_agents.encoders.base import Encoder, ranks
from rs_gym import Belief
from rs_gym._support import Bools, Floats, batch_kernel, inlined
from rs_gym._support.vectormath import exp, log
from rs_gym.beliefs.leading import Leaders


class Feature(IntEnum):
    """Their order is that of stored weights. Unbounded ones are given as logarithms."""

    ONE = 0
    IS_LEADER = 1
    RIVAL_WEIGHT = 2  # its weight in the pool of rivals
    Z = 3
    Z_PAST_NEAREST = 4  # (z² − the least z²) / 2
    REACH = 5  # g / t
    REACH_PAST_NEAREST = 6
    VAR_OVER_NOISE = 7
    BUDGET_PRECISION = 8  # v R / s²
    VAR_OVER_LEADERS = 9  # for the leader, its nearest rival's
    MOVE_OVER_LARGEST = 10  # t over the largest t
    GAP_IN_OWN_SDS = 11  # g / √v
    BEHIND_RUNNER_UP = 12  # in units of t
    PRIOR_SHARE = 13  # of the posterior's precision
    PRIOR_IS_FLAT = 14
    NOISE_DOUBT = 15  # falls with the count; 0 if the noise is known
    RIVALS = 16  # the sum of the rivals' weights
    SIZE = 17  # N
    LEAST_Z = 18
    LAST_STEPS = 19  # 1 / R


N_FEATURES, N_POOLS = len(Feature), 3
_LEADER, _RIVALS, _ALL = range(N_POOLS)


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
        belief.leaders(),
    )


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
    leaders: Leaders,
    n_episodes: int = 1,
) -> tuple[Floats, Floats]:
    n_alternatives, (leader, top_mean, top_var) = len(mean), leaders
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
            pools[_RIVALS, i, e] = weight
            rivals[e] += weight

    shared = np.empty((N_FEATURES, n_episodes))
    for e in range(n_episodes):
        shared[Feature.RIVALS.value, e] = _bounded_log(rivals[e]) / 2
        shared[Feature.SIZE.value, e] = log(size[e]) / 2 - 1
        shared[Feature.LEAST_Z.value, e] = _squash(least_z[e])
        shared[Feature.LAST_STEPS.value, e] = 1 / max(remaining[e], 1.0)

    out = np.empty((N_FEATURES, n_alternatives, n_episodes), np.float32)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            pools[_LEADER, i, e] = i == leader[e]
            pools[_RIVALS, i, e] /= rivals[e]
            pools[_ALL, i, e] = mask[i, e] / size[e]
        for e in range(n_episodes):
            out[Feature.ONE.value, i, e] = 1.0
            out[Feature.IS_LEADER.value, i, e] = pools[_LEADER, i, e]
            out[Feature.RIVAL_WEIGHT.value, i, e] = pools[_RIVALS, i, e]
        for e in range(n_episodes):
            own_z, least = z[i, e], least_z[e]
            own_z = least if i == leader[e] else own_z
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
            v, nearest = var[i, e], rival_var[e]
            out[Feature.VAR_OVER_LEADERS.value, i, e] = _bounded_log(
                (nearest if i == leader[e] else v) / top_var[e]
            )
            out[Feature.MOVE_OVER_LARGEST.value, i, e] = _bounded_log(move[i, e] / most_move[e])
        for e in range(n_episodes):
            out[Feature.GAP_IN_OWN_SDS.value, i, e] = _squash(
                reach[i, e] * move[i, e] / math.sqrt(var[i, e])
            )
        for e in range(n_episodes):
            out[Feature.BEHIND_RUNNER_UP.value, i, e] = _squash(
                max(second_mean[e] - mean[i, e], 0.0) / move[i, e]
            )
        for e in range(n_episodes):
            out[Feature.PRIOR_SHARE.value, i, e] = var[i, e] * precision[i, e]
            out[Feature.PRIOR_IS_FLAT.value, i, e] = precision[i, e] == 0
        for e in range(n_episodes):
            out[Feature.NOISE_DOUBT.value, i, e] = 2 * unknown / math.sqrt(counts[i, e] + 2)
        for k in range(Feature.RIVALS.value, N_FEATURES):
            for e in range(n_episodes):
                out[k, i, e] = shared[k, e]
    return out, pools


class Ratios(Encoder):
    """In float32, with 1 / rank. All lie within `bound`, as logarithms of bounded ratios."""

    names = (*(feature.name.lower() for feature in Feature), "inverse_rank")
    bound = 100.0

    def features(self, belief: Belief) -> Floats:
        return np.concatenate(
            [ratio_features(belief)[0], [1 / (1 + ranks(belief))]], dtype="float32"
        )
