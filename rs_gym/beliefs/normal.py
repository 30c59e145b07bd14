"""The belief for normal samples and a normal prior.

With prior mean m0 and variance v0, noise variance s², count n and sample mean x̄, an alternative's
posterior has variance v = 1 / (1/v0 + n/s²) and mean m = x̄ + (v/v0) (m0 − x̄).
"""

import numpy as np

from rs_gym._support import Floats, Ints, inlined, kernel
from rs_gym.beliefs.base import Belief
from rs_gym.beliefs.layout import ROW
from rs_gym.beliefs.noise_estimate import estimate_noise
from rs_gym.beliefs.pcs import normal_pcs


@inlined
def _posterior(
    prior_mean: float, prior_precision: float, noise_var: float, count: float, sample_mean: float
) -> tuple[float, float]:
    var = noise_var / (count + noise_var * prior_precision)
    pull = var * prior_precision if count > 0 else 1.0
    return sample_mean + pull * (prior_mean - sample_mean), var


@kernel
def _record(
    table: Floats, remaining: Floats, noise: int, alternatives: Ints, samples: Floats, size: float
) -> None:
    """Welford's update of the sampled alternatives' statistics, then their posteriors."""
    sample_var = ROW.seen_var + ROW.unseen_var - noise
    for k in range(alternatives.shape[0]):
        for e in range(remaining.size):
            if alternatives[k, e] < 0:
                continue
            c = np.uint64(alternatives[k, e] * remaining.size + e)
            before, noise_var = table[ROW.counts, c], table[noise, c]
            count = before + size
            step = samples[k, e] - table[ROW.sample_mean, c]
            shift = step * size / count
            mean = table[ROW.sample_mean, c] + shift
            if count > 1:
                squares = table[sample_var, c] * (before - 1) + step * shift * before
                table[sample_var, c] = (squares + (size - 1) * noise_var) / (count - 1)
            table[ROW.counts, c], table[ROW.sample_mean, c] = count, mean
            table[ROW.mean, c], table[ROW.var, c] = _posterior(
                table[ROW.prior_mean, c], table[ROW.prior_precision, c], noise_var, count, mean
            )
            remaining[e] -= size


@kernel
def _recompute_posteriors(table: Floats, n_cells: int, noise_row: int) -> None:
    prior_mean, precision, noise = (
        table[ROW.prior_mean],
        table[ROW.prior_precision],
        table[noise_row],
    )
    count, sample_mean, mean, var = (
        table[ROW.counts],
        table[ROW.sample_mean],
        table[ROW.mean],
        table[ROW.var],
    )
    for c in range(n_cells):
        mean[c], var[c] = _posterior(
            prior_mean[c], precision[c], noise[c], count[c], sample_mean[c]
        )


@kernel
def _counts_from_variances(table: Floats, n_cells: int, noise_row: int) -> bool:
    """n = s² (1/v − 1/v0). False unless all are whole numbers."""
    valid = True
    counts, precision = table[ROW.counts], table[ROW.prior_precision]
    noise, var = table[noise_row], table[ROW.var]
    for c in range(n_cells):
        ratio = noise[c] / var[c]
        count = ratio - noise[c] * precision[c]
        counts[c] = whole = max(np.rint(count), 0.0)
        # The tolerance admits observations that went through float32.
        valid &= (var[c] > 0) & (noise[c] > 0) & (abs(count - whole) <= 1e-5 * ratio)
    return valid


class NormalBelief(Belief, outcomes="normal"):
    def update(self, alternatives: Ints, samples: Floats, size: float = 1.0) -> None:
        _record(self._table, self._remaining, self._noise_row, alternatives, samples, size)
        if self.estimates_noise:
            self._refresh()

    def chance_of_best(self, selected: Ints, delta: float = 0.0) -> Floats:
        return normal_pcs(self.posterior_mean.T, self.posterior_var.T, self.mask.T, selected, delta)

    def _refresh(self) -> None:
        if self.estimates_noise:
            statistics = self.counts.T, self.sample_mean.T, self.sample_var.T
            estimate_noise(*statistics, self.mask.T, self._fields[self._noise_row].T)
        _recompute_posteriors(self._table, self._mask.size, self._noise_row)

    def _recover_counts(self) -> bool:
        return _counts_from_variances(self._table, self._mask.size, self._noise_row)
