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

from rs_agents.fitting.sample_log import SampleLog
from rs_gym.arrays import Floats, Ints
from rs_gym.compiling import kernel


class Paired(NamedTuple):
    """Statistics without the shared effect, by episode and alternative; and each episode's ρ."""

    counts: Floats
    means: Floats
    variances: Floats
    correlation: Floats


def paired_statistics(log: SampleLog) -> Paired:
    n_episodes = len(log.lengths)
    counts, means, variances = np.zeros((3, n_episodes, log.n_alternatives))
    logged = (log.alternatives, log.replications, log.samples, log.lengths)
    return Paired(counts, means, variances, _fit(*logged, counts, means, variances))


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
    correlation = np.zeros(lengths.size)
    for e in range(lengths.size):
        n = lengths[e]
        if n:
            order, ends, ks, ys = _grouped(
                alternatives[e, :n], replications[e], samples[e], counts[e]
            )
            correlation[e] = _correlation(ends, ks, ys)
            _correct(order, ends, ks, ys, correlation[e], means[e], variances[e])
    return correlation


@kernel
def _grouped(
    alternatives: Ints, replications: Ints, samples: Floats, counts: Floats
) -> tuple[Ints, Ints, Ints, Floats]:
    """Alternatives by falling count, where each one's samples end, and the samples so ordered."""
    for i in alternatives:
        counts[i] += 1
    # A counting sort, because there may be a million alternatives.
    most = int(counts.max())
    places = np.zeros(most + 2, np.int64)
    for count in counts:
        places[most - int(count) + 1] += 1
    places = places.cumsum()
    order = np.empty(counts.size, np.int64)
    for i in range(counts.size):
        order[places[most - int(counts[i])]] = i
        places[most - int(counts[i])] += 1

    ends, next_place = np.zeros(counts.size + 1, np.int64), np.empty(counts.size, np.int64)
    for j in range(counts.size):
        next_place[order[j]] = ends[j]
        ends[j + 1] = ends[j] + int(counts[order[j]])
    ks, ys = np.empty(alternatives.size, np.int64), np.empty(alternatives.size)
    for t in range(alternatives.size):
        place = next_place[alternatives[t]]
        ks[place], ys[place] = replications[t], samples[t]
        next_place[alternatives[t]] += 1
    return order, ends, ks, ys


@kernel
def _correlation(ends: Ints, ks: Ints, ys: Floats) -> float:
    """ρ from each alternative's covariance with, and distance from, the mean of those before it.

    Each is scaled by its own variance, so that a few wild designs do not decide. One standard error
    is taken off, so that independent samples seldom get a correction.
    """
    totals, seen = np.zeros(ks.max() + 1), np.zeros(ks.max() + 1)
    shared = own = null_variance = 0.0
    for j in range(ends.size - 1):
        first, last = ends[j], ends[j + 1]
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
            n, sum_y = max(last - first, 1), (ys[first:last] - ys[min(first, ys.size - 1)]).sum()
        for t in range(first, last):
            totals[ks[t]] += ys[t] - ys[first] - (sum_y - sum_a) / n
            seen[ks[t]] += 1
    shared -= math.sqrt(null_variance)
    return min(shared / (shared + own), 1 - 1e-9) if shared > 0 else 0.0


@kernel
def _correct(
    order: Ints, ends: Ints, ks: Ints, ys: Floats, rho: float, means: Floats, variances: Floats
) -> None:
    totals, seen = np.zeros(ks.max() + 1), np.zeros(ks.max() + 1)
    turns = _best_first_among_equal_counts(ends, ys) if rho > 0 else np.arange(order.size)
    for j in turns:
        first, last = ends[j], ends[j + 1]
        if first == last:
            break
        total = squares = inflation = 0.0
        for t in range(first, last):
            gain = rho / (1 - rho + rho * seen[ks[t]])
            corrected = ys[t] - ys[first] - gain * totals[ks[t]]
            total, squares = total + corrected, squares + corrected * corrected
            inflation += 1 + gain  # the error in the estimate of cₖ
        n = last - first
        means[order[j]] = ys[first] + total / n
        variances[order[j]] = max(squares - total**2 / n, 0.0) / max(n - 1, 1) * n / inflation
        for t in range(first, last):
            totals[ks[t]] += ys[t] - ys[first] - total / n
            seen[ks[t]] += 1
    # The first had none before it. Its distance from the second is half its own.
    if order.size > 1:
        top, second = order[turns[0]], order[turns[1]]
        variances[top] += rho * (variances[second] - variances[top])


@kernel
def _best_first_among_equal_counts(ends: Ints, ys: Floats) -> Ints:
    """So that contenders are corrected by each other, and not by wild designs far behind."""
    totals = np.zeros(ends.size - 1)
    for j in range(totals.size):
        totals[j] = ys[ends[j] : ends[j + 1]].sum()
    by_total = np.argsort(-totals, kind="mergesort")
    return by_total[np.argsort((ends[:-1] - ends[1:])[by_total], kind="mergesort")]
