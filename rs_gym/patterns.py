"""Random fixed means of kinds that no normal prior describes."""

import math

import numpy as np

from rs_gym._support import Floats


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _gaps(n: int, rng: np.random.Generator) -> Floats:
    """Of n alternatives from one better than them all, in rising order from 1."""
    kind = rng.choice(["equals", "clusters", "ladder", "tails"], p=[0.3, 0.3, 0.25, 0.15])
    if kind == "equals":
        gaps = 1 + rng.uniform(0, 0.3) * rng.random(n)
    elif kind == "clusters":
        levels = np.cumprod([log_uniform(rng, 1.1, 6) for _ in range(rng.integers(2, 5))])
        gaps = rng.choice(levels, n, p=rng.dirichlet(np.ones(len(levels))))
        gaps[0] = levels[0]
    elif kind == "ladder":
        gaps = (np.arange(n) + log_uniform(rng, 0.5, 3)) ** rng.uniform(0.3, 1.7)
    else:
        means = np.sort(rng.standard_t(log_uniform(rng, 1.5, 10), n + 1))
        gaps = means[-1] - means[:-1] + 0.1
    return np.sort(gaps) / gaps.min()


def draw_means(n: int, top: int, rng: np.random.Generator) -> Floats:
    """In falling order. The last of the `top` is 0, and the next is −1."""
    return np.concatenate([_gaps(top, rng)[::-1] - 1, -_gaps(n - top, rng)])


def draw_noise(n: int, rng: np.random.Generator) -> Floats:
    """Variances for those means: rising or falling with the rank, or apart for the best alone."""
    places = np.linspace(1, 0, n) if rng.random() < 0.7 else np.arange(n) == 0
    return (1 + (log_uniform(rng, 1 / 6, 6) - 1) * places) ** 2


def hardness(means: Floats, noise_var: Floats, top: int) -> float:
    """Σ s²/Δ², with Δ the gap to the other side: about the samples that a fair chance takes."""
    gaps = np.maximum(means - means[top], means[top - 1] - means)
    return float((noise_var / gaps**2).sum())
