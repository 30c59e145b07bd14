"""The probability that a set of alternatives is the top, under independent posteriors.

It is ∫ G(x + δ) f(x) dx, with f the density of the least selected mean and G the distribution
function of the largest of the rest. Only the window in which both vary is integrated. A sharp rival
can lie only near its low end and a sharp selected one near its high end, so nodes crowd toward
both. Beta posteriors are integrated over logit(x), where their densities are smooth and bounded.
"""

import math
from functools import cache

import numpy as np

from rs_gym._support import Bools, Floats, Ints, inlined, kernel
from rs_gym._support.vectormath import exp, log, normal_cdf

_TAIL = 4.5  # standard deviations
_TINY = 1e-300


def normal_separation(
    mean: Floats, var: Floats, mask: Bools, selected: Ints, delta: float
) -> Floats:
    """`selected` has a row for each episode. The other arrays are alternatives x episodes."""
    sd, inside = np.sqrt(var), _marked(selected, mask)
    # Centred, so that a spread far below the size of the means is not lost to rounding.
    shifted = mean - mean[selected[:, 0], np.arange(len(selected))] - delta * ~inside
    tails = shifted - _TAIL * sd, shifted + _TAIL * sd
    return _integrate(shifted, sd, *tails, mask, inside, False, 0.0, *_nodes(mask))


def beta_separation(a: Floats, b: Floats, mask: Bools, selected: Ints, delta: float) -> Floats:
    """The same for Beta(a, b)."""
    centre, spread, inside = np.log(a / b), _TAIL * np.sqrt(1 / a + 1 / b), _marked(selected, mask)
    # In logits the tails are exponential, with rates a and b.
    tails = np.clip([centre - spread - 8 / a, centre + spread + 8 / b], -690, 690)
    if delta:
        lowered = np.clip(1 / (1 + np.exp(-tails)) - delta, _TINY, 1 - 1e-16)
        tails = np.where(inside, tails, np.log(lowered / (1 - lowered)))
    return _integrate(a, b, tails[0], tails[1], mask, inside, True, float(delta), *_nodes(mask))


def _marked(selected: Ints, mask: Bools) -> Bools:
    inside = np.zeros_like(mask)
    inside[selected.T, np.arange(len(selected))] = True
    return inside


def _nodes(mask: Bools) -> tuple[Floats, Floats]:
    return _quadrature(16 * max(4, round(math.log(len(mask)))))


@cache
def _quadrature(size: int) -> tuple[Floats, Floats]:
    """On (0, 1)."""
    u, weights = np.polynomial.legendre.leggauss(size)
    return (2 + 3 * u - u**3) / 4, weights * 0.75 * (1 - u**2)


@inlined
def _normal(mean: float, sd: float, points: Floats, cdf: Floats, density: Floats) -> None:
    for k in range(cdf.size):
        z = (points[k] - mean) / sd
        cdf[k], density[k] = normal_cdf(z), exp(-0.5 * z * z) / (sd * math.sqrt(2 * math.pi))


@inlined
def _beta(a: float, b: float, places: Floats, cdf: Floats, density: Floats) -> None:
    """`places` holds x, 1 − x and their logarithms. The continued fraction is formula 26.5.8 of
    Abramowitz and Stegun, taken from the nearer end. scipy's `betainc` is many times slower."""
    x, rest, middle = places[0], places[1], (a + 1) / (a + b + 2)
    cdf[:] = 1.0
    for j in range(int(3 + 2.5 * min(a, b) ** 0.36 + math.log(1 + a + b) / 2), -1, -1):
        odd_a = -(a + j) * (a + b + j) / ((a + 2 * j) * (a + 2 * j + 1))
        odd_b = -(b + j) * (a + b + j) / ((b + 2 * j) * (b + 2 * j + 1))
        even_a = (j + 1) * (b - j - 1) / ((a + 2 * j + 1) * (a + 2 * j + 2))
        even_b = (j + 1) * (a - j - 1) / ((b + 2 * j + 1) * (b + 2 * j + 2))
        for k in range(cdf.size):
            low, own, other = x[k] < middle, x[k], rest[k]
            odd = odd_a * own if low else odd_b * other
            even = even_a * own if low else even_b * other
            cdf[k] = 1 + odd * cdf[k] / (cdf[k] + even)
    scale = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
    for k in range(cdf.size):
        density[k] = exp(scale + a * places[2, k] + b * places[3, k])
        tail = density[k] / cdf[k]
        cdf[k] = tail / a if x[k] < middle else 1 - tail / b


@inlined
def _from_logits(points: Floats, delta: float, places: Floats) -> None:
    for k in range(points.size):
        odds = math.exp(points[k])
        x, rest = odds / (1 + odds) + delta, max(1 / (1 + odds) - delta, _TINY)
        places[0, k], places[1, k] = min(x, 1.0), rest
    for k in range(points.size):
        places[2, k], places[3, k] = log(places[0, k]), log(places[1, k])


@kernel
def _integrate(
    first: Floats,
    second: Floats,
    lows: Floats,
    highs: Floats,
    mask: Bools,
    inside: Bools,
    is_beta: bool,
    delta: float,
    nodes: Floats,
    weights: Floats,
) -> Floats:
    """`first` and `second` are the distributions' parameters, and `lows` and `highs` their ends."""
    n_alternatives, n_episodes = first.shape
    total, size = np.empty(n_episodes), nodes.size + 1  # the last point is the window's high end
    points, cdf, density = np.empty(size), np.empty(size), np.empty(size)
    below, above, least = np.empty(size), np.empty(size), np.empty(size)  # G, 1 − F and f
    places = np.empty((2, 4, size))
    for e in range(n_episodes):
        own_low = own_high = np.inf
        rivals_low = rivals_high = -np.inf
        for i in range(n_alternatives):
            if inside[i, e]:
                own_low, own_high = min(own_low, lows[i, e]), min(own_high, highs[i, e])
            elif mask[i, e]:
                rivals_low, rivals_high = max(rivals_low, lows[i, e]), max(rivals_high, highs[i, e])
        low, high = max(own_low, rivals_low), min(own_high, rivals_high)
        if low >= high:
            total[e] = rivals_high < own_high
            continue
        for k in range(nodes.size):
            points[k] = low + (high - low) * nodes[k]
        points[-1], below[:], above[:], least[:] = high, 1.0, 1.0, 0.0
        if is_beta:
            _from_logits(points, 0.0, places[1])
            _from_logits(points, delta, places[0])
        for i in range(n_alternatives):
            if not (lows[i, e] < high if inside[i, e] else mask[i, e] and highs[i, e] > low):
                continue
            if is_beta:
                _beta(first[i, e], second[i, e], places[int(inside[i, e])], cdf, density)
            else:
                _normal(first[i, e], second[i, e], points, cdf, density)
            if inside[i, e]:
                for k in range(size):
                    least[k] = least[k] * (1 - cdf[k]) + above[k] * density[k]
                    above[k] *= 1 - cdf[k]
            else:
                for k in range(size):
                    below[k] *= cdf[k]
        within = 0.0
        for k in range(nodes.size):
            within += weights[k] * below[k] * least[k]
        total[e] = min(max(above[-1] + within * (high - low), 0.0), 1.0)
    return total
