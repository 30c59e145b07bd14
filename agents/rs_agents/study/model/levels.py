"""Each design's level: its mean, with the luck of its rows taken out.

A row is a seed or a table's row. Design i's run on row k is yᵢₖ = μᵢ + β cₖ + εᵢₖ. Designs are
taken from the most sampled and best. The row effect cₖ is the mean residual of the first few
references on that row, weighted toward those most like the design, which is corrected only by those
before it. So contenders are measured against each other, and a design further down changes nothing
above it. With nested rows and equal weights this one pass is the maximum-likelihood estimate
(Anderson, 1957).

The kernels spell out loops, since numba takes seconds to compile numpy's functions for them.
"""

from typing import NamedTuple

import numpy as np

from rs_agents.study.log import SampleLog
from rs_gym._support import Bools, Floats, Ints, inlined, kernel

_PER_ROW = 10  # references that a row effect is taken from
_POOLED = 6  # references that the slope and the typical noise are taken from
# From this correlation on, the slope is 1: the closest rivals have a higher one.
_FULL_PAIRING = 0.82
_OUTLYING = 25.0  # five deviations, squared: a design this far behind or this wild is no reference
_ROUNDING = 1e-26  # a variance below this times a squared output is rounding error


class Levels(NamedTuple):
    """Arrays have shape (episodes, designs), except where another is given.

    Attributes:
        starts: Design i of episode e has `rows` and `samples` from starts[e * designs + i] on.
        rows: −1 for a run that shares its row with no other.
        places: The references before it, in the order of counts and then of means.
        linked: The share of a level that rests on comparisons with the references.
        effects: cₖ, with shape (episodes, rows).
        slope: β, for each episode.
        lone_worth: The weight of a run on a row of its own, which carries that row's luck.
        noise_var, plain_var: The references' typical variance, without and with the row effects.
            The first is 0 only if every run was the same.
        freedom: The degrees of freedom behind `noise_var`.
    """

    starts: Ints
    rows: Ints
    samples: Floats
    counts: Floats
    means: Floats
    variances: Floats
    levels: Floats
    places: Floats
    linked: Floats
    is_reference: Bools
    effects: Floats
    slope: Floats
    lone_worth: Floats
    noise_var: Floats
    plain_var: Floats
    freedom: Floats


_OF_DESIGNS = "counts", "means", "variances", "levels", "places", "linked"
_OF_EPISODES = "slope", "lone_worth", "noise_var", "plain_var", "freedom"


def fit_levels(log: SampleLog, n_episodes: int, n_designs: int) -> Levels:
    """Levels from all the samples in the log."""
    starts, rows, samples, n_rows = _by_design(
        *log.since(), (log.paired.start, log.paired.stop), n_episodes, n_designs
    )
    fit = Levels(
        starts,
        rows,
        samples,
        is_reference=np.zeros((n_episodes, n_designs), bool),
        effects=np.zeros((n_episodes, n_rows)),
        **{name: np.zeros((n_episodes, n_designs)) for name in _OF_DESIGNS},
        **{name: np.zeros(n_episodes) for name in _OF_EPISODES},
    )
    _summarise(starts, samples, fit.counts.ravel(), fit.means.ravel(), fit.variances.ravel())
    width = min(_PER_ROW, n_designs)
    scratch = _Scratch(
        np.zeros(n_rows, np.int32),
        np.empty((n_rows, width), np.int32),
        np.empty((n_rows, width)),
        np.zeros((n_designs, 5)),
        np.zeros(n_designs),
    )
    _fit(fit, scratch, np.lexsort((-fit.means, -fit.counts)), log.given_rows)
    return fit


@kernel
def _by_design(
    cells: Ints,
    replications: Ints,
    samples: Floats,
    paired: tuple[int, int],
    n_episodes: int,
    n_designs: int,
) -> tuple[Ints, Ints, Floats, int]:
    n_cells = n_episodes * n_designs
    starts, ends = np.zeros(n_cells + 1, np.int64), np.zeros(n_cells, np.int64)
    for cell in cells:
        ends[cell] += 1
    for e in range(n_episodes):
        for i in range(n_designs):
            slot, cell = e * n_designs + i, i * n_episodes + e
            starts[slot + 1] = starts[slot] + ends[cell]
            ends[cell] = starts[slot]
    rows, grouped, n_rows = np.empty(cells.size, np.int32), np.empty(cells.size), 0
    for t in range(cells.size):
        place = ends[cells[t]]
        ends[cells[t]] += 1
        row = replications[t] if paired[0] <= replications[t] < paired[1] else -1
        rows[place], grouped[place], n_rows = row, samples[t], max(n_rows, row + 1)
    return starts, rows, grouped, n_rows


@kernel
def _summarise(
    starts: Ints, samples: Floats, counts: Floats, means: Floats, variances: Floats
) -> None:
    for slot in range(counts.size):
        first, n = starts[slot], starts[slot + 1] - starts[slot]
        if n:
            total = squares = 0.0
            for t in range(first, first + n):
                step = samples[t] - samples[first]
                total, squares = total + step, squares + step * step
            counts[slot], means[slot] = n, samples[first] + total / n
            variances[slot] = _variance(n, total, squares, samples[first])


@inlined
def _variance(n: float, total: float, squares: float, size: float) -> float:
    variance = (squares - total * total / n) / (n - 1) if n > 1 else 0.0
    return variance if variance > _ROUNDING * size * size else 0.0


class _Scratch(NamedTuple):
    """Work space. For each row, its references so far; for each design, sums and results."""

    seen: Ints
    donors: Ints
    residuals: Floats
    likeness: Floats
    spreads: Floats


@kernel
def _fit(fit: Levels, scratch: _Scratch, orders: Ints, given_rows: int) -> None:
    n_designs = orders.shape[1]
    for e in range(len(orders)):
        order = orders[e]
        _choose_references(fit, e, order)
        place = 0
        for i in order:
            fit.places[e, i] = place
            place += fit.is_reference[e, i]
        fit.slope[e] = 1.0
        agreement, freedom = _sweep(fit, scratch, e, order, given_rows, _POOLED + 2)
        _pool_noise(fit, e, order, scratch.spreads)
        # Pairing is never biased, so it is presumed, with the weight of one run.
        correlation = max((agreement + 1) / (freedom + 1), 0.0) if scratch.seen.size else 0.0
        fit.slope[e] = min(correlation / _FULL_PAIRING, 1.0)
        fit.lone_worth[e] = 1 - correlation**2 * freedom / (freedom + 1)
        _sweep(fit, scratch, e, order, given_rows, n_designs)
        _pool_noise(fit, e, order, scratch.spreads)


@kernel
def _choose_references(fit: Levels, e: int, order: Ints) -> None:
    """All that are neither hopeless nor wild beside the most sampled, by their plain statistics."""
    counts, means, variances = fit.counts[e], fit.means[e], fit.variances[e]
    best = order[0]
    for i in order[:_POOLED]:
        if counts[i] > 1 and means[i] > means[best]:
            best = i
    logs = weights = 0.0
    taken = 0
    for i in order:
        if counts[i] < 2:
            break
        behind = max(means[best] - means[i], 0.0) ** 2 * min(counts[i], counts[best])
        fit.is_reference[e, i] = behind <= _OUTLYING * (variances[i] + variances[best])
        if fit.is_reference[e, i] and variances[i] > 0 and taken < _POOLED:
            weight, taken = _trust(counts[i] - 1), taken + 1
            logs, weights = logs + weight * np.log(variances[i]), weights + weight
    fit.plain_var[e] = np.exp(logs / weights) if taken else 0.0
    for i in order:
        fit.is_reference[e, i] &= variances[i] <= _OUTLYING * fit.plain_var[e]


@inlined
def _trust(freedom: float) -> float:
    """A variance's weight in a pool. It levels off, since designs' variances truly differ."""
    return freedom / (freedom + _POOLED)


@inlined
def _weigh_donors(fit: Levels, scratch: _Scratch, e: int, first: int, last: int) -> None:
    """Each reference's weight for one design: the inverse square of its distance from the design,
    which is the variance of their differences and half of their squared gap."""
    rows, donors, sums = fit.rows, scratch.donors, scratch.likeness
    for t in range(first, last):
        for j in range(scratch.seen[rows[t]] if rows[t] >= 0 else 0):
            donor = donors[rows[t], j]
            if sums[donor, 0] != last:  # it holds another design's sums
                sums[donor, 0] = last
                sums[donor, 1] = sums[donor, 2] = sums[donor, 3] = sums[donor, 4] = 0.0
            difference = fit.samples[t] - fit.levels[e, donor] - scratch.residuals[rows[t], j]
            sums[donor, 1] += 1
            sums[donor, 2] += difference
            sums[donor, 3] += difference * difference


@inlined
def _effect_for(scratch: _Scratch, k: int, noise_var: float) -> float:
    sums, total, weights = scratch.likeness, 0.0, 0.0
    for j in range(scratch.seen[k]):
        donor = scratch.donors[k, j]
        if not sums[donor, 4]:
            n, squares = sums[donor, 1], sums[donor, 3] - sums[donor, 2] ** 2 / 2 / sums[donor, 1]
            sums[donor, 4] = (n / (squares / noise_var + 0.3)) ** 2 + 1e-300
        total, weights = total + sums[donor, 4] * scratch.residuals[k, j], weights + sums[donor, 4]
    return total / weights


@kernel
def _sweep(
    fit: Levels, scratch: _Scratch, e: int, order: Ints, given_rows: int, most: int
) -> tuple[float, float]:
    """Levels at the episode's slope, down to the `most`-th reference, with their residual variances
    in `spreads`. Returns the references' summed correlations with the row effects, each times its
    degrees of freedom, and the sum of those."""
    rows, samples, effects, slope = fit.rows, fit.samples, fit.effects[e], fit.slope[e]
    seen, spreads, noise_var = scratch.seen, scratch.spreads, fit.noise_var[e]
    for k in range(effects.size):
        effects[k] = seen[k] = 0
    agreement = freedom = 0.0
    for i in order:
        first, last = fit.starts[e * order.size + i], fit.starts[e * order.size + i + 1]
        if first == last or not most:
            break
        mean, is_reference = fit.means[e, i], fit.is_reference[e, i]
        by_likeness = noise_var > 0 and slope > 0.5 and last - first > 1
        if by_likeness:
            _weigh_donors(fit, scratch, e, first, last)
        n = total = squares = sum_y = sum_c = yy = cc = yc = 0.0
        for t in range(first, last):
            k = rows[t]
            if k >= 0 and seen[k]:
                y = samples[t] - mean
                c = _effect_for(scratch, k, noise_var) if by_likeness else effects[k]
                # A table's rows may have been picked for being easy, so they count in full.
                corrected = y - (c if k < given_rows else slope * c)
                n, total, squares = n + 1, total + corrected, squares + corrected * corrected
                sum_y, sum_c, yy, cc, yc = sum_y + y, sum_c + c, yy + y * y, cc + c * c, yc + y * c
        alone, level, spreads[i] = last - first - n, 0.0, fit.variances[e, i]
        fit.linked[e, i] = 0.0
        if n:
            worth = alone * (fit.lone_worth[e] if is_reference else 1.0)
            level = (total - (worth * sum_y / alone if alone else 0.0)) / (n + worth)
            fit.linked[e, i] = n / (n + worth)
        if n > 1:
            spreads[i] = _variance(n, total, squares, abs(mean) + 100 * np.sqrt(cc / n))
        fit.levels[e, i] = mean + level
        if not is_reference:
            continue
        most -= 1
        both = _variance(n, sum_y, yy, mean) + _variance(n, sum_c, cc, mean) if n else 0.0
        if both > 0:
            agreement += 2 * (yc - sum_y * sum_c / n) / both
            freedom += n - 1
        for t in range(first, last):
            k = rows[t]
            if k >= 0 and seen[k] < _PER_ROW:
                residual = samples[t] - mean - level
                scratch.donors[k, seen[k]], scratch.residuals[k, seen[k]] = i, residual
                seen[k] += 1
                effects[k] += (residual - effects[k]) / seen[k]
    return agreement, freedom


@kernel
def _pool_noise(fit: Levels, e: int, order: Ints, spreads: Floats) -> None:
    """The leading references' mean residual variance. Where they all agree, it is what one more run
    would make it, if that differed as much as any run so far."""
    counts, levels, top = fit.counts[e], fit.levels[e], order[0]
    total = weights = fit.freedom[e] = 0.0
    taken = 0
    for i in order:
        if counts[i] < 2 or taken == _POOLED:
            break
        if fit.is_reference[e, i]:
            # The first has none to be compared with, and so shows only the unshared part.
            weight = _trust(counts[i] - 1) * (1.0 if fit.linked[e, i] else 1 - fit.slope[e] + 1e-9)
            total += weight * spreads[i] * (1.0 if fit.linked[e, i] else 1 - fit.slope[e])
            weights, taken = weights + weight, taken + 1
            fit.freedom[e] += counts[i] - 1
    if taken == 1:
        total, weights = fit.plain_var[e], 1.0
    if total > _ROUNDING * 1e4 * fit.plain_var[e] * weights:
        fit.noise_var[e] = total / weights
        return
    surprise = fit.plain_var[e]
    for i in order:
        if not surprise and counts[i]:
            surprise = (levels[i] - levels[top]) ** 2 + fit.variances[e, i] * counts[i]
    fit.noise_var[e], fit.freedom[e] = surprise / (fit.freedom[e] + 2), 0.0
