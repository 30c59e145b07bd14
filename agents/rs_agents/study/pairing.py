"""Taking common random numbers out of the samples.

The model is y = μᵢ + cₖ + ε for alternative i's replication k, where the shared effect cₖ has a
fraction ρ of the variance. Alternatives are taken from the most sampled to the least, and each
one's samples are corrected by the estimate of cₖ from those before it. When replications are nested
this pass is the maximum-likelihood estimate (Anderson, 1957). It measures each alternative against
the contenders, since they are the most sampled. At ρ = 0 it gives the plain sample statistics.
"""

import math
from typing import NamedTuple

import numpy as np

from rs_agents.study.log import SampleLog
from rs_gym._support import Floats, Ints, kernel


class Paired(NamedTuple):
    """Statistics without the shared effect, by episode and alternative; and each episode's ρ."""

    counts: Floats
    means: Floats
    variances: Floats
    correlation: Floats


def paired_statistics(log: SampleLog, shape: tuple[int, ...]) -> Paired:
    counts, means, variances = np.zeros((3, *shape))
    cells, replications, samples = log.since()
    order = np.argsort(cells % shape[0], kind="stable").reshape(shape[0], -1)
    lengths = np.full(shape[0], order.shape[1])
    logged = (cells[order] // shape[0], replications[order], samples[order], lengths)
    return Paired(counts, means, variances, _fit(*logged, counts, means, variances))


# These kernels spell out loops that numpy has functions for, since numba takes seconds to compile
# those, and every new user of `select_best` would wait for it.
@kernel
def _fit(
    alternatives: Ints,
    replications: Ints,
    samples: Floats,
    lengths: Ints,
    counts: Floats,
    means: Floats,
    variances: Floats,
) -> Floats:
    correlation, n_alternatives = np.zeros(lengths.size), counts.shape[1]
    for e in range(lengths.size):
        sizes, shortfalls = np.zeros(n_alternatives, np.int64), np.zeros(n_alternatives)
        n_replications = 0
        for t in range(lengths[e]):
            sizes[alternatives[e, t]] += 1
            shortfalls[alternatives[e, t]] -= samples[e, t]
            n_replications = max(n_replications, replications[e, t] + 1)

        # Alternative i's replication numbers and samples are ks and ys, from starts[i] on.
        starts, ends = np.zeros(n_alternatives, np.int64), np.zeros(n_alternatives, np.int64)
        everyone, filled = np.zeros(n_alternatives, np.int64), 0
        for i in range(n_alternatives):
            everyone[i], starts[i], ends[i], counts[e, i] = i, filled, filled, sizes[i]
            filled += sizes[i]
        ks, ys = np.zeros(filled, np.int64), np.zeros(filled)
        for t in range(filled):
            place = ends[alternatives[e, t]]
            ks[place], ys[place] = replications[e, t], samples[e, t]
            ends[alternatives[e, t]] += 1

        order = _most_sampled_first(everyone, sizes)
        rho = correlation[e] = _correlation(order, starts, ends, ks, ys, n_replications)
        if rho > 0:  # best first, so that contenders correct each other before wild designs do
            order = _most_sampled_first(np.argsort(shortfalls, kind="mergesort"), sizes)
        _correct(order, starts, ends, ks, ys, n_replications, rho, means[e], variances[e])
    return correlation


@kernel
def _most_sampled_first(order: Ints, sizes: Ints) -> Ints:
    """A stable counting sort, because there may be a million alternatives."""
    most = 0
    for size in sizes:
        most = max(most, size)
    places, ordered = np.zeros(most + 2, np.int64), np.zeros(order.size, np.int64)
    for size in sizes:
        places[most - size + 1] += 1
    for fewer in range(1, most + 2):
        places[fewer] += places[fewer - 1]
    for i in order:
        ordered[places[most - sizes[i]]] = i
        places[most - sizes[i]] += 1
    return ordered


@kernel
def _correlation(
    order: Ints, starts: Ints, ends: Ints, ks: Ints, ys: Floats, n_replications: int
) -> float:
    """ρ from each alternative's covariance with, and distance from, the mean of those before it.

    Each is scaled by its own variance, so that a few wild designs do not decide. One standard error
    is taken off, so that independent samples seldom get a correction.
    """
    totals, seen = np.zeros(n_replications), np.zeros(n_replications)
    shared = own = null_variance = 0.0
    for i in order:
        first, last = starts[i], ends[i]
        n = sum_y = sum_a = yy = aa = ya = inflation = 0.0
        for t in range(first, last):
            if seen[ks[t]]:
                y, a = ys[t] - ys[first], totals[ks[t]] / seen[ks[t]]
                n, sum_y, sum_a = n + 1, sum_y + y, sum_a + a
                yy, aa, ya = yy + y * y, aa + a * a, ya + y * a
                inflation += 1 + 1 / seen[ks[t]]
        if n > 1:
            yy, aa, ya = yy - sum_y**2 / n, aa - sum_a**2 / n, ya - sum_y * sum_a / n
            if yy > 0 and aa > 0:
                weight = (n - 1) / (yy + aa)
                shared += weight * ya
                own += weight * max(yy + aa - 2 * ya, 0.0) * n / inflation
                null_variance += (weight * yy) * (weight * aa) / (n - 1)
        if n == 0:
            for t in range(first, last):
                n, sum_y = n + 1, sum_y + (ys[t] - ys[first])
        for t in range(first, last):
            totals[ks[t]] += ys[t] - ys[first] - (sum_y - sum_a) / n
            seen[ks[t]] += 1
    shared -= math.sqrt(null_variance)
    return min(shared / (shared + own), 1 - 1e-9) if shared > 0 else 0.0


@kernel
def _correct(
    order: Ints,
    starts: Ints,
    ends: Ints,
    ks: Ints,
    ys: Floats,
    n_replications: int,
    rho: float,
    means: Floats,
    variances: Floats,
) -> None:
    totals, seen = np.zeros(n_replications), np.zeros(n_replications)
    for i in order:
        first, last = starts[i], ends[i]
        if first == last:
            break
        total = squares = inflation = 0.0
        for t in range(first, last):
            gain = rho / (1 - rho + rho * seen[ks[t]])
            corrected = ys[t] - ys[first] - gain * totals[ks[t]]
            total, squares = total + corrected, squares + corrected * corrected
            inflation += 1 + gain  # the error in the estimate of cₖ
        n = last - first
        means[i] = ys[first] + total / n
        variances[i] = max(squares - total**2 / n, 0.0) / max(n - 1, 1) * n / inflation
        for t in range(first, last):
            totals[ks[t]] += ys[t] - ys[first] - total / n
            seen[ks[t]] += 1
    # The first had none before it. Its distance from the second is half its own.
    if order.size > 1:
        top, second = order[0], order[1]
        variances[top] += rho * (variances[second] - variances[top])
