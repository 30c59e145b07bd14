"""Random simulators with known means, for checking the confidence that a selection reports."""

import numpy as np
from scipy.special import ndtr

KINDS = ("normal", "exponential", "bernoulli")


def random_study(kind, rng):
    """A batched simulator and its true means: 5 to 50 designs, spread by 0.03 to 1 noise standard
    deviations. Half of the simulators share their noise between designs, through the seed."""
    n = int(rng.integers(5, 51))
    offsets = np.exp(rng.uniform(np.log(0.03), 0)) * rng.standard_normal(n)
    shared = rng.uniform(0.3, 1) * (rng.random() < 0.5)
    base = rng.uniform(0.1, 0.9)
    means = {
        "normal": offsets,
        "exponential": np.exp(offsets),
        "bernoulli": 1 / (1 + (1 / base - 1) * np.exp(-offsets / np.sqrt(base * (1 - base)))),
    }[kind]
    common, own = rng.standard_normal(2**16), np.random.default_rng(rng.integers(2**32))

    def simulate(designs, seeds):
        z = shared**0.5 * common[seeds % 2**16] + (1 - shared) ** 0.5 * own.standard_normal(
            len(seeds)
        )
        if kind == "normal":
            return means[designs] + z
        return (
            -means[designs] * np.log(ndtr(z)) if kind == "exponential" else ndtr(z) < means[designs]
        )

    return simulate, means
