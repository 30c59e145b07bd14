"""The noise variance in use when it is unknown.

Each sample variance is shrunk toward the pooled one, so that a design whose first samples happen to
agree is not taken for noiseless: (κ pooled + (n − 1) sample variance) / (κ + n − 1).

A few wild designs can make the pooled variance thousands of times a quiet one's. So for a design
that has varied, it is first cut to 3 (1 + 5/(n − 1))⁶ times the sample variance, which is well
above its upper 99% confidence limit.
"""

import numpy as np

from rs_gym._support import Bools, Floats, batch_kernel

PSEUDO_OBSERVATIONS = 10.0  # κ. It is part of the observation, so a change needs a new version.


@batch_kernel
def estimate_noise(
    counts: Floats,
    sample_mean: Floats,
    sample_var: Floats,
    mask: Bools,
    noise_var: Floats,
    n_episodes: int = 1,
) -> None:
    """Fill `noise_var`. Arrays are alternatives x episodes."""
    n_alternatives = len(counts)
    freedom, pooled = np.zeros(n_episodes), np.zeros(n_episodes)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            own = max(counts[i, e] - 1, 0.0) * mask[i, e]
            freedom[e] += own
            pooled[e] += own * sample_var[i, e]

    for e in range(n_episodes):
        if pooled[e] == 0:
            # No design has varied yet: count one deviation as large as the range of the means.
            low, high = np.inf, -np.inf
            for i in range(n_alternatives):
                if mask[i, e] and counts[i, e] > 0:
                    low, high = min(low, sample_mean[i, e]), max(high, sample_mean[i, e])
            pooled[e] = (high - low) ** 2 if high > low else 1.0
        pooled[e] = max(pooled[e] / max(freedom[e], 1.0), 1e-150)

    for i in range(n_alternatives):
        for e in range(n_episodes):
            own = max(counts[i, e] - 1, 0.0)
            credible = 3 * (1 + 5 / max(own, 1.0)) ** 6 * sample_var[i, e]
            target = min(pooled[e], credible) if credible > 1e-20 * pooled[e] else pooled[e]
            total = PSEUDO_OBSERVATIONS * target + own * sample_var[i, e]
            noise_var[i, e] = total / (PSEUDO_OBSERVATIONS + own)
