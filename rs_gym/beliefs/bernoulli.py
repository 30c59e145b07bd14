"""The belief for samples of 0 or 1 and a Beta prior.

A prior with mean m0 and variance v0 is worth k = m0 (1 − m0)/v0 − 1 samples. After n with mean x̄
the posterior is worth w = k + n, and has mean m = (k m0 + n x̄)/w and variance v = m (1 − m)/(w +
1). The noise variance in use is its posterior mean, v w. With that one, the normal rules' formula
for the variance of a step in m is exact.

When minimising, samples are 0 or −1 and the prior mean is negative. All is then 1 lower.
"""

from typing import Self

import numpy as np
from scipy.special import ndtr

from rs_gym._support import Floats, Ints, inlined, kernel
from rs_gym.beliefs.base import Belief
from rs_gym.beliefs.layout import ROW
from rs_gym.beliefs.separation import beta_separation


@inlined
def _prior(table: Floats, c: int) -> tuple[float, float, float]:
    """The lower outcome, m0 and k."""
    lower = np.floor(table[ROW.prior_mean, c])
    rate = table[ROW.prior_mean, c] - lower
    return lower, rate, rate * (1 - rate) * table[ROW.prior_precision, c] - 1


@inlined
def _work_out(table: Floats, c: int) -> None:
    (lower, prior_rate, prior_worth), count = _prior(table, c), table[ROW.counts, c]
    seen, worth = min(max(table[ROW.sample_mean, c] - lower, 0.0), 1.0), prior_worth + count
    # Whole successes are rounded, so that equal tallies tie exactly whatever their order.
    successes = count * seen
    successes = np.rint(successes) if abs(successes - np.rint(successes)) < 1e-6 else successes
    failures = count - successes
    rate = (prior_worth * prior_rate + successes) / worth
    var = rate * (prior_worth * (1 - prior_rate) + failures) / (worth * (worth + 1))
    table[ROW.mean, c], table[ROW.var, c], table[ROW.unseen_var, c] = lower + rate, var, var * worth
    table[ROW.seen_var, c] = successes * failures / (count * (count - 1)) if count > 1 else 0.0


@kernel
def _record(
    table: Floats, remaining: Floats, alternatives: Ints, samples: Floats, size: float
) -> None:
    for k in range(alternatives.shape[0]):
        for e in range(remaining.size):
            if alternatives[k, e] >= 0:
                c = np.uint64(alternatives[k, e] * remaining.size + e)
                count, mean = table[ROW.counts, c] + size, table[ROW.sample_mean, c]
                table[ROW.counts, c] = count
                table[ROW.sample_mean, c] = mean + (samples[k, e] - mean) * size / count
                _work_out(table, c)  # type: ignore[arg-type]
                remaining[e] -= size


@kernel
def _recompute_posteriors(table: Floats, n_cells: int) -> None:
    for c in range(n_cells):
        _work_out(table, c)


@kernel
def _counts_from_variances(table: Floats, n_cells: int) -> bool:
    """w = m (1 − m)/v − 1. False unless all counts are whole numbers."""
    valid = True
    for c in range(n_cells):
        lower, _, prior_worth = _prior(table, c)
        rate, var = table[ROW.mean, c] - lower, table[ROW.var, c]
        count = rate * (1 - rate) / var - 1 - prior_worth
        table[ROW.counts, c] = whole = max(np.rint(count), 0.0)
        table[ROW.unseen_var, c] = var * (prior_worth + whole)
        # The tolerance admits observations that went through float32.
        valid &= (var > 0) & (rate > 0) & (rate < 1) & (abs(count - whole) <= 1e-6 / var)
    return valid


class BernoulliBelief(Belief, outcomes="bernoulli"):
    def update(self, alternatives: Ints, samples: Floats, size: float = 1.0) -> None:
        _record(self._table, self._remaining, alternatives, samples, size)

    def chance_of_best(self, selected: Ints, delta: float = 0.0) -> Floats:
        return self.chance_of_top(selected[:, None], delta)

    def chance_of_top(self, selected: Ints, delta: float = 0.0) -> Floats:
        rate = (self.posterior_mean - np.floor(self.prior_mean)).T
        worth = (self.noise_var / self.posterior_var).T
        return beta_separation(rate * worth, (1 - rate) * worth, self.mask.T, selected, delta)

    def as_outcomes(self, alternatives: Ints, samples: Floats, size: float) -> Floats:
        cells = np.arange(self.n_episodes), alternatives
        mean, lower = self.posterior_mean[cells], np.floor(self.prior_mean[cells])
        if size > 1:
            return np.clip(samples, lower, lower + 1)
        rate = mean - lower
        return lower + (ndtr((mean - samples) / np.sqrt(rate * (1 - rate))) < rate)

    def with_margin(self, delta: float) -> Self:
        """It moves the samples alone, since a prior's mean also sets what it is worth."""
        episodes = np.arange(self.n_episodes)
        belief, cells = self.hypothetical(episodes), (episodes[:, None], self.leading())
        worth = self.noise_var[cells] / self.posterior_var[cells]
        belief._fields[ROW.sample_mean][cells] += delta * worth / np.maximum(self.counts[cells], 1)
        belief._refresh()
        return belief

    def _refresh(self) -> None:
        _recompute_posteriors(self._table, self._mask.size)

    def _recover_counts(self) -> bool:
        return _counts_from_variances(self._table, self._mask.size)
