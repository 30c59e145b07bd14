"""The part of a selection task that agents may know."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from rs_gym._support import Floats, Ints, checks

MAX_ALTERNATIVES = 10_000_000
MAX_BUDGET = 10_000_000_000

OUTCOMES = ("normal", "bernoulli")

PerAlternative = float | Sequence[float] | Floats


@dataclass(frozen=True, kw_only=True)
class Problem:
    """All that an agent may know. Larger means are better.

    The prior and the noise take one number, or one for each alternative (kept as a tuple).

    Attributes:
        n_alternatives: Their number, N.
        budget: T, the samples in all, the warm-up included.
        n0: Warm-up samples of each alternative.
        prior_mean: Mean of the prior on an alternative's mean.
        prior_var: Its variance; `inf` is a flat prior, which needs `n0` ≥ 1.
        noise_var: Variance of one sample; `None` is unknown, which needs `n0` ≥ 2.
        outcomes: `"normal"`, with a normal prior; or `"bernoulli"`, with a Beta prior and
            `noise_var=None`. Bernoulli samples are 0 or 1, or 0 or −1 if `prior_mean` is negative.
        top: How many alternatives are selected.
        sample_cost: What the return loses for each sample. It adds action N, which stops.
    """

    n_alternatives: int
    budget: int
    n0: int
    prior_mean: PerAlternative = 0.0
    prior_var: PerAlternative
    noise_var: PerAlternative | None
    outcomes: str = "normal"
    top: int = 1
    sample_cost: float | None = None
    playing: ClassVar[Any] = None  # of a family's environment: its `rs_gym.playing.Playing`

    def __post_init__(self) -> None:
        n = checks.whole_number("n_alternatives", self.n_alternatives, 1, MAX_ALTERNATIVES)
        n0 = checks.whole_number("n0", self.n0, 0)
        budget = checks.whole_number("budget", self.budget, 0, MAX_BUDGET)
        if budget < n0 * n:
            raise ValueError(
                f"budget must be at least {n0 * n}, for the warm-up of n0={n0} samples of each of "
                f"{n} alternatives; got {budget}"
            )
        arrays = {
            "prior_mean": checks.means("prior_mean", self.prior_mean, n),
            "prior_var": checks.variances("prior_var", self.prior_var, n, flat=True),
        }
        if checks.one_of("outcomes", self.outcomes, OUTCOMES) == "bernoulli":
            if self.noise_var is not None:
                raise ValueError("noise_var has no meaning with Bernoulli outcomes")
            means = arrays["prior_mean"]
            check_beta(-means if (means < 0).all() else means, arrays["prior_var"])
        elif self.noise_var is not None:
            arrays["noise_var"] = checks.variances("noise_var", self.noise_var, n)
        elif n0 < 2:
            raise ValueError(f"n0 must be at least 2 when noise_var is None (unknown), got {n0}")
        if n0 < 1 and np.isinf(arrays["prior_var"]).any():
            raise ValueError("n0 must be at least 1 when prior_var is inf (flat), got 0")

        plain: dict[str, Any] = {
            name: tuple(a.tolist()) if a.ndim else float(a) for name, a in arrays.items()
        }
        plain["top"] = checks.whole_number("top", self.top, 1, max(n - 1, 1))
        if self.sample_cost is not None:
            plain["sample_cost"] = checks.real_number("sample_cost", self.sample_cost, 0)
        for name, value in {"n_alternatives": n, "n0": n0, "budget": budget, **plain}.items():
            object.__setattr__(self, name, value)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def played_in(self, playing: Any) -> Self:
        """An equal problem, whose agents can `predict` on every episode of that environment."""
        problem = copy(self)
        object.__setattr__(problem, "playing", playing)
        return problem

    @property
    def warm_up(self) -> int:
        """Samples taken before the first decision."""
        return self.n0 * self.n_alternatives

    @property
    def steps(self) -> int:
        """Samples after the warm-up: with a stop action, the most that there can be."""
        return self.budget - self.warm_up

    @property
    def n_actions(self) -> int:
        return self.n_alternatives + (self.sample_cost is not None)

    @cached_property
    def arrays(self) -> dict[str, Any]:
        """The prior and the noise by name, as arrays: a long tuple is slow to convert each time."""
        fields = {name: getattr(self, name) for name in ("prior_mean", "prior_var", "noise_var")}
        return {name: None if x is None else np.array(x) for name, x in fields.items()}

    def warm_up_rounds(self, n_episodes: int) -> Iterator[Ints]:
        """The warm-up's requests, of shape (samples, episodes), in pieces of bounded size."""
        one_round = np.arange(self.n_alternatives)[:, None]
        at_once = max(2**20 // (self.n_alternatives * n_episodes), 1)
        for done in range(0, self.n0, at_once):
            yield np.tile(one_round, (min(at_once, self.n0 - done), n_episodes))


def check_beta(mean: Floats, var: Floats, name: str = "prior_var") -> None:
    if not ((mean > 0) & (mean < 1)).all():
        raise ValueError("with Bernoulli outcomes, prior_mean must lie strictly between 0 and 1")
    if not (var < mean * (1 - mean)).all():
        raise ValueError(
            f"with Bernoulli outcomes, {name} must be below prior_mean (1 − prior_mean), which is "
            f"{np.min(mean * (1 - mean)):g}: no Beta distribution is wider"
        )
