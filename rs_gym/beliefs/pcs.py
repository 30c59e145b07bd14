"""The probability that an alternative is the best, under independent normal posteriors.

For alternative b it is ∫ φ_b(x) ∏_{j≠b} Φ_j(x) dx, with φ and Φ each posterior's density and
distribution function. The product climbs from 0 to 1 between `low`, the largest lower tail point of
any rival, and `high`, the largest upper one. However sharp a rival's posterior, its part of the
climb begins at or before `low`. Gauss–Legendre nodes crowded toward `low` therefore stay accurate
where b is far less certain than a rival, and fixed Gauss–Hermite nodes do not.
"""

import math
from functools import cache

import numpy as np

from rs_gym._support import Bools, Floats, Ints, batch_kernel
from rs_gym._support.vectormath import exp, normal_cdf

_TAIL = 4.5  # standard deviations; 3e-6 of a normal lies beyond
_OUT_OF_REACH = 7.0  # a rival this far below every node changes the product by 1e-12


def normal_pcs(mean: Floats, var: Floats, mask: Bools, selected: Ints, delta: float) -> Floats:
    """Arrays are alternatives x episodes. A selection within `delta` of the best counts."""
    return _integrate(mean, var, mask, selected, float(delta), *_quadrature(len(mean)))


@cache
def _quadrature(n_alternatives: int) -> tuple[Floats, Floats]:
    """Nodes on (0, 1). The largest of many rivals has a sharper distribution, and needs more."""
    u, weights = np.polynomial.legendre.leggauss(max(24, round(10 * math.log(n_alternatives))))
    u = (u + 1) / 2
    return u**1.5, weights * 0.75 * u**0.5


@batch_kernel
def _integrate(
    mean: Floats,
    var: Floats,
    mask: Bools,
    selected: Ints,
    delta: float,
    nodes: Floats,
    weights: Floats,
    n_episodes: int = 1,
) -> Floats:
    n_alternatives = len(mean)
    own_mean, own_sd = np.empty(n_episodes), np.empty(n_episodes)
    for e in range(n_episodes):
        own_mean[e], own_sd[e] = mean[selected[e], e] + delta, math.sqrt(var[selected[e], e])

    # In the selected alternative's standard units z, rival j contributes Φ(offset + slope z).
    offset, slope = np.empty_like(mean), np.empty_like(mean)
    low, high = np.full(n_episodes, -_TAIL), np.full(n_episodes, -_TAIL)
    for j in range(n_alternatives):
        for e in range(n_episodes):
            rival = mask[j, e] & (j != selected[e])
            sd = math.sqrt(var[j, e])
            offset[j, e] = (own_mean[e] - mean[j, e]) / sd if rival else np.inf
            slope[j, e] = own_sd[e] / sd if rival else 1.0
        for e in range(n_episodes):
            low[e] = max(low[e], (-_TAIL - offset[j, e]) / slope[j, e])
            high[e] = max(high[e], (_TAIL - offset[j, e]) / slope[j, e])

    # From here the nodes are innermost, so that a batch of one vectorises too.
    total, z, term = np.empty(n_episodes), np.empty(nodes.size), np.empty(nodes.size)
    for e in range(n_episodes):
        start, width = low[e], max(min(high[e], _TAIL) - low[e], 0.0)
        for k in range(nodes.size):
            z[k] = start + width * nodes[k]
            term[k] = weights[k] * exp(-0.5 * z[k] ** 2)
        for j in range(n_alternatives):
            at_zero, rate = offset[j, e], slope[j, e]
            if at_zero + rate * start < _OUT_OF_REACH:
                for k in range(nodes.size):
                    term[k] *= normal_cdf(at_zero + rate * z[k])
        inside = 0.0
        for k in range(nodes.size):
            inside += term[k]
        total[e] = min(normal_cdf(-high[e]) + inside * width / math.sqrt(2 * math.pi), 1.0)
    return total
