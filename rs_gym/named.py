"""The named scenarios."""

from typing import Any, NamedTuple

import numpy as np

from rs_gym._support import Floats


class Named(NamedTuple):
    """A variance may be a function of N, so that it follows an override.

    Attributes:
        means: Fixed means. The prior is then flat, or uniform for Bernoulli outcomes.
        noise_is_told: Whether agents are given `noise_var`.
    """

    n_alternatives: int
    budget: int
    n0: int
    prior_var: Any
    noise_var: Any
    means: tuple[float, ...] | None = None
    noise_is_told: bool = True
    outcomes: str = "normal"


def _first_less_certain(n: int) -> Floats:
    return np.where(np.arange(n) == 0, 0.002, 0.001)


def _rising_noise(n: int) -> Floats:
    return np.linspace(0.5, 3, n) ** 2


def _fixed(means: Any, noise_sd: Any) -> Named:
    return Named(10, 200, 3, np.inf, np.square(noise_sd), tuple(means), noise_is_told=False)


def _audibert(budget: int, others: list[float]) -> Named:
    """Section 7 of Audibert, Bubeck and Munos (COLT 2010). The noise is for `outcomes="normal"`."""
    return Named(len(others) + 1, budget, 1, np.inf, 0.25, (0.5, *others), outcomes="bernoulli")


SCENARIOS: dict[str, Named] = {
    "high": Named(10, 200, 5, 1.0, 1.0),
    "medium": Named(10, 200, 2, 0.1, 1.0),
    "low": Named(10, 200, 10, _first_less_certain, 1.0),
    "unequal": Named(10, 200, 2, 0.25, _rising_noise),
    "tight": Named(10, 50, 1, 0.3, 1.0),
    "wide": Named(50, 400, 1, 1.0, 4.0),
    "large": Named(10_000, 30_000, 0, 1.0, 1.0),
    "large-noisy": Named(10_000, 120_000, 0, 1.0, 9.0),
    "slippage": _fixed([0] * 9 + [0.5], 1.0),
    "spaced": _fixed(range(10), 6.0),
    "rising": _fixed(range(10), np.linspace(2, 10, 10)),
    "falling": _fixed(range(10), np.linspace(10, 2, 10)),
    "audibert-1": _audibert(2000, [0.4] * 19),
    "audibert-2": _audibert(2000, [0.42] * 5 + [0.38] * 14),
    "audibert-3": _audibert(2000, [0.5 - 0.37**i for i in (2, 3, 4)]),
    "audibert-4": _audibert(600, [0.42, 0.4, 0.4, 0.35, 0.35]),
    "audibert-5": _audibert(4000, [0.5 - 0.025 * i for i in range(2, 16)]),
    "audibert-6": _audibert(6000, [0.48] + [0.37] * 18),
    "audibert-7": _audibert(6000, [0.45] * 5 + [0.43] * 14 + [0.38] * 10),
}
