"""A wide family of random scenarios, for training and for testing generalisation."""

import math
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np

from rs_gym import patterns
from rs_gym._support import Keys, checks
from rs_gym.beliefs import Belief
from rs_gym.episodes import Episodes
from rs_gym.goals import goal_of
from rs_gym.problem import MAX_ALTERNATIVES, OUTCOMES
from rs_gym.scenario import Scenario, make_scenario
from rs_gym.worlds.base import World
from rs_gym.worlds.bernoulli import DrawnRates
from rs_gym.worlds.normal import DrawnMeans

_FOR_TRAINING = ("fixed_means", "top_m", "stopping")
_BUDGET_OVER_HARDNESS = (0.7, 12)  # from a poor chance to near certainty
_COST_OF_BUDGET = (0.03, 0.5)
_CAP = 5  # with a cost, times the budget


@dataclass(frozen=True, kw_only=True)
class Family:
    """A distribution over scenarios.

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
        bernoulli: That samples are 0 or 1.
        fixed_means: That the means are fixed, in a pattern that the agent is not told: one good
            among equals, clusters, a ladder or heavy tails. Its prior is then flat or uniform.
        top_m: That from 2 to half of the alternatives are selected. Otherwise `top` are.
        stopping: That samples have a random cost, and the cap is up to five times the budget.
            Otherwise they have `sample_cost`.
    """

    n_alternatives: tuple[int, int] = (2, 200)
    samples_each: tuple[float, float] = (2, 200)
    confidence: tuple[float, float] = (0.01, 100)
    unequal_noise: float = 0.5
    unequal_priors: float = 0.4
    flat_prior: float = 0.3
    unknown_noise: float = 0.3
    bernoulli: float = 0.0
    fixed_means: float = 0.0
    top_m: float = 0.0
    stopping: float = 0.0
    top: int = 1
    sample_cost: float | None = None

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
        for name in (
            "unequal_noise",
            "unequal_priors",
            "flat_prior",
            "unknown_noise",
            "bernoulli",
            *_FOR_TRAINING,
        ):
            checks.real_number(name, getattr(self, name), 0, 1)
        checks.whole_number("top", self.top, 1, self.n_alternatives[0] - 1)

    def draw(self, rng: np.random.Generator) -> Scenario:
        return make_scenario(**self.draw_arguments(rng))

    def draw_arguments(self, rng: np.random.Generator) -> dict[str, Any]:
        """Those of `make_scenario`."""

        def happens(probability: float) -> bool:
            return probability > 0 and rng.random() < probability

        drawn = self._normal(rng)
        drawn.update(top=self.top, sample_cost=self.sample_cost)
        n = drawn["n_alternatives"]
        if happens(self.top_m) and n > 3:
            drawn["top"] = round(patterns.log_uniform(rng, 1.5, n // 2 + 0.49))
        binary = happens(self.bernoulli)
        if happens(self.fixed_means):
            drawn = self._fixed(drawn, binary, rng)
        elif binary:
            drawn = _with_beta_prior(drawn, rng)
        if happens(self.stopping):
            drawn["sample_cost"] = patterns.log_uniform(rng, *_COST_OF_BUDGET) / drawn["budget"]
            drawn["budget"] = round(drawn["budget"] * rng.uniform(1, _CAP))
        return drawn

    def _fixed(
        self, drawn: dict[str, Any], binary: bool, rng: np.random.Generator
    ) -> dict[str, Any]:
        n, top, known = drawn["n_alternatives"], drawn["top"], drawn["noise_var"] is not None
        fixed = _sizes(drawn) | {"n0": max(drawn["n0"], 1)}
        fixed["budget"] = max(drawn["budget"], n * (fixed["n0"] + 3))
        means, noise_var = patterns.draw_means(n, top, rng), drawn["true_noise_var"]
        rate = rng.uniform(0.1, 0.95)
        if binary:
            noise_var = np.full(n, rate * (1 - rate))
        elif rng.random() < self.unequal_noise / 2:
            noise_var = patterns.draw_noise(n, rng)
        ease = patterns.log_uniform(rng, *_BUDGET_OVER_HARDNESS)
        means *= math.sqrt(ease * patterns.hardness(means, noise_var, top) / fixed["budget"])
        if binary:
            return fixed | {"outcomes": "bernoulli", "true_means": (rate + means).clip(0.01, 0.99)}
        noise = {"noise_var": noise_var if known else None, "true_noise_var": noise_var}
        return fixed | noise | {"true_means": means}

    def _normal(self, rng: np.random.Generator) -> dict[str, Any]:
        log_uniform = partial(patterns.log_uniform, rng)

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


def _sizes(drawn: dict[str, Any]) -> dict[str, Any]:
    return {name: drawn[name] for name in ("n_alternatives", "budget", "n0", "top", "sample_cost")}


def _with_beta_prior(drawn: dict[str, Any], rng: np.random.Generator) -> dict[str, Any]:
    """One of about the same confidence, or else the uniform one."""
    rate, worth = rng.uniform(0.1, 0.9), np.maximum(1 / drawn["true_prior_var"], 2)
    if rng.random() < 0.3:
        rate, worth = 0.5, np.full_like(worth, 2)
    prior = {"prior_mean": np.full_like(worth, rate), "prior_var": rate * (1 - rate) / (worth + 1)}
    return _sizes(drawn) | prior | {"outcomes": "bernoulli"}


def family_for_environment(
    n_alternatives: int = 10, outcomes: str = "normal", **changes: Any
) -> Family:
    """`scenario="family"`. What fixes the spaces, the reward or the belief does not vary."""
    known = [f.name for f in fields(Family) if f.name not in ("bernoulli", *_FOR_TRAINING)]
    checks.keywords("the family", changes, [*known, "outcomes"])
    changes["bernoulli"] = float(checks.one_of("outcomes", outcomes, OUTCOMES) == "bernoulli")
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
    shape, first = each["prior_mean"].shape, drawn[0]
    belief = Belief.from_statistics(
        counts=np.zeros(shape),
        remaining=each["budget"],
        prior_mean=each["prior_mean"],
        prior_var=each["prior_var"],
        noise_var=None if first.get("noise_var") is None else each["noise_var"],
        **{name: first[name] for name in ("outcomes", "top", "sample_cost") if name in first},
    )
    world: World = (
        DrawnRates(1.0, each["prior_mean"], each["prior_var"])
        if belief.outcomes == "bernoulli"
        else DrawnMeans(each["prior_mean"], each["true_prior_var"], each["true_noise_var"])
    )
    labels = np.tile(np.arange(shape[1]), (shape[0], 1))
    episodes = Episodes(world, world.instances(keys, labels), belief, goal_of(belief.top))
    rounds, alternatives = np.divmod(np.arange(each["n0"].max() * shape[1])[:, None], shape[1])
    episodes.sample(np.where(rounds < each["n0"], alternatives, -1))
    return episodes
