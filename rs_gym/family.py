"""A wide family of random scenarios, for training and for testing generalisation."""

import math
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from rs_gym._support import Keys, checks
from rs_gym.beliefs import Belief
from rs_gym.episodes import Episodes
from rs_gym.problem import MAX_ALTERNATIVES
from rs_gym.scenario import Scenario, make_scenario
from rs_gym.worlds.normal import DrawnMeans


@dataclass(frozen=True, kw_only=True)
class Family:
    """A distribution over scenarios whose means are drawn from a normal distribution.

    Pairs are ranges, drawn log-uniformly. Single numbers are probabilities.

    Attributes:
        n_alternatives: N.
        samples_each: The budget over N.
        confidence: The variance of the means over that of a sample mean under equal allocation.
            The `low` scenario has 0.02, `medium` 2 and `high` 20.
        unequal_noise: That noise standard deviations differ, log-normally.
        unequal_priors: That prior variances differ; half as often, prior means do.
        flat_prior: That the agent is given no prior.
        unknown_noise: That the agent is not given the noise.
    """

    n_alternatives: tuple[int, int] = (2, 200)
    samples_each: tuple[float, float] = (2, 200)
    confidence: tuple[float, float] = (0.01, 100)
    unequal_noise: float = 0.5
    unequal_priors: float = 0.4
    flat_prior: float = 0.3
    unknown_noise: float = 0.3

    def __post_init__(self) -> None:
        limits = {
            "n_alternatives": (2, MAX_ALTERNATIVES),
            "samples_each": (2, 1e6),
            "confidence": (1e-9, 1e9),
        }
        for name, (least, most) in limits.items():
            if np.shape(getattr(self, name)) != (2,):
                raise ValueError(
                    f"{name} must be a pair (least, most), got {getattr(self, name)!r}"
                )
            low, high = getattr(self, name)
            checks.real_number(f"the start of {name}", low, least, most)
            checks.real_number(f"the end of {name}", high, low, most)
        for name in ("unequal_noise", "unequal_priors", "flat_prior", "unknown_noise"):
            checks.real_number(name, getattr(self, name), 0, 1)

    def draw(self, rng: np.random.Generator) -> Scenario:
        return make_scenario(**self.draw_arguments(rng))

    def draw_arguments(self, rng: np.random.Generator) -> dict[str, Any]:
        """Those of `make_scenario`."""

        def log_uniform(low: float, high: float) -> float:
            return math.exp(rng.uniform(math.log(low), math.log(high)))

        def variation(probability: float) -> np.ndarray:
            """Factors on a variance, for all alternatives or for a few."""
            spread = rng.uniform(0.1, 1.6) * (rng.random() < probability)
            share = 1.0 if rng.random() < 0.7 else rng.uniform(0.05, 0.4)
            return np.exp(spread * rng.standard_normal(n).clip(-2.5, 2.5) * (rng.random(n) < share))

        n = round(log_uniform(*self.n_alternatives))
        flat, unknown = rng.random() < self.flat_prior, rng.random() < self.unknown_noise
        least_n0 = 2 if unknown else int(flat)
        samples_each = max(log_uniform(*self.samples_each), least_n0 + 1)
        n0 = least_n0
        if rng.random() < 0.6:
            n0 = max(n0, int(rng.uniform(0, min(samples_each / 2, 10)) + 0.5))

        noise_var = variation(self.unequal_noise)
        typical_var = log_uniform(*self.confidence) / samples_each
        true_var = typical_var * variation(self.unequal_priors)
        offset = rng.uniform(0, 1) * (rng.random() < self.unequal_priors / 2)
        return {
            "n_alternatives": n,
            "budget": round(samples_each * n),
            "n0": n0,
            "prior_mean": offset * math.sqrt(typical_var) * rng.standard_normal(n),
            "prior_var": np.full(n, np.inf) if flat else true_var,
            "noise_var": None if unknown else noise_var,
            "true_prior_var": true_var,
            "true_noise_var": noise_var,
        }


def family_for_environment(n_alternatives: int = 10, **changes: Any) -> Family:
    """`scenario="family"`. N and whether the noise is known fix the spaces, so they do not vary."""
    checks.keywords("the family", changes, [field.name for field in fields(Family)])
    if changes.get("unknown_noise", 0) not in (0, 1):
        raise ValueError("in an environment, unknown_noise must be 0 (never) or 1 (always)")
    n = checks.whole_number("n_alternatives", n_alternatives, 2, MAX_ALTERNATIVES)
    # With the true prior and noise, the posterior and shaped rewards add up to the PCS.
    defaults: dict[str, Any] = {"samples_each": (3, 30), "flat_prior": 0.0, "unknown_noise": 0.0}
    return Family(n_alternatives=(n, n), **defaults | changes)


def begin_together(drawn: list[dict[str, Any]], keys: Keys) -> Episodes:
    """One batch of episodes, each with its own drawn arguments. A `Scenario` for each would take
    several times as long."""
    each = {name: np.array([arguments[name] for arguments in drawn]) for name in drawn[0]}
    shape = each["prior_mean"].shape
    belief = Belief.from_statistics(
        counts=np.zeros(shape),
        remaining=each["budget"],
        prior_mean=each["prior_mean"],
        prior_var=each["prior_var"],
        noise_var=None if drawn[0]["noise_var"] is None else each["noise_var"],
    )
    world = DrawnMeans(each["prior_mean"], each["true_prior_var"], each["true_noise_var"])
    labels = np.tile(np.arange(shape[1]), (shape[0], 1))
    episodes = Episodes(world, world.instances(keys, labels), belief)
    rounds, alternatives = np.divmod(np.arange(each["n0"].max() * shape[1])[:, None], shape[1])
    episodes.sample(np.where(rounds < each["n0"], alternatives, -1))
    return episodes
