"""Scenarios: a problem, and the hidden world that answers its samples."""

import os
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rs_gym._support import Floats, Ints, Keys, checks, randomness
from rs_gym.named import SCENARIOS as SCENARIOS
from rs_gym.named import Named
from rs_gym.problem import MAX_ALTERNATIVES, PerAlternative, Problem, check_beta
from rs_gym.tables.reading import Table, as_table
from rs_gym.worlds.base import Instances, World
from rs_gym.worlds.bernoulli import DrawnRates, FixedRates
from rs_gym.worlds.normal import DrawnMeans, FixedMeans
from rs_gym.worlds.replications import Replications
from rs_gym.worlds.simulator import Simulator

_PROBLEM_FIELDS = tuple(field.name for field in fields(Problem))
_PRIOR_FIELDS = {"prior_mean", "prior_var"}


@dataclass(frozen=True, eq=False)
class Scenario:
    """A `Problem` and the world that answers its samples. `make_scenario` builds one.

    Attributes:
        problem: What agents may know, with the inside sign: larger is better.
        names: The designs' names from a table's header, or else their indices.
    """

    name: str
    problem: Problem
    world: World
    minimize: bool = False
    header: tuple[str, ...] | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.header or tuple(map(str, range(self.problem.n_alternatives)))

    @property
    def sign(self) -> float:
        """What turns the user's values into inside ones, and back."""
        return -1.0 if self.minimize else 1.0

    @property
    def belief_is_exact(self) -> bool:
        """Whether the prior is the true one and the noise is known."""
        world, known = self.world, self.problem.arrays
        if isinstance(world, DrawnRates):
            return bool(np.all(world.var == known["prior_var"]))
        return bool(
            isinstance(world, DrawnMeans)
            and np.all(world.mean == known["prior_mean"])
            and np.all(world.var == known["prior_var"])
            and known["noise_var"] is not None
            and np.all(world.noise_var == known["noise_var"])
        )

    def with_budget(self, budget: int) -> Self:
        """The same instances and noise, with another budget."""
        return replace(self, problem=replace(self.problem, budget=budget))

    def with_cost(self, sample_cost: float | None) -> Self:
        """The same, with another cost of a sample."""
        return replace(self, problem=replace(self.problem, sample_cost=sample_cost))

    def instances(self, seeds: Keys, episodes: Ints) -> Instances:
        """The hidden state of episode number `episodes[k]` of `seeds[k]`, for each k."""
        keys = randomness.episode_keys(seeds, episodes)
        n = self.problem.n_alternatives
        labels = np.tile(np.arange(n), (len(keys), 1))
        if not isinstance(self.world, DrawnMeans | DrawnRates):
            order = randomness.uniforms(keys, randomness.Purpose.SHUFFLE.value, n)
            labels[:, np.argsort(self._kinds, kind="stable")] = np.argsort(self._kinds + order)
        return self.world.instances(keys, labels)

    @cached_property
    def _kinds(self) -> Ints:
        """Equal for alternatives that the problem does not tell apart."""
        kinds = np.zeros(self.problem.n_alternatives, np.int64)
        for values in self.problem.arrays.values():
            if np.ndim(values):
                ranks = np.unique(values, return_inverse=True)[1]
                kinds = np.unique(kinds * len(kinds) + ranks, return_inverse=True)[1]
        return kinds


def make_scenario(
    scenario: str | Scenario | None = None,
    *,
    minimize: bool = False,
    true_means: ArrayLike | None = None,
    replications: ArrayLike | Table | str | os.PathLike[str] | None = None,
    simulator: Callable[[int, int], float] | None = None,
    common_seeds: bool = True,
    true_prior_var: PerAlternative | None = None,
    true_noise_var: PerAlternative | None = None,
    **overrides: Any,
) -> Scenario:
    """A named scenario, with changes. Arguments use the user's sign.

    Args:
        scenario: A name in `SCENARIOS`, by default `"high"`. A `Scenario` is returned as it is, and
            takes no changes.
        minimize: Smaller is better.
        true_means: Fixed means in place of means drawn each episode; or a simulator's means.
            Unless a scenario or a prior is named, the prior is then flat.
        replications: A table (rows are replications, columns designs), or a CSV or xlsx file.
        simulator: `simulator(design, seed) -> float`, with the design's index and an integer seed.
        common_seeds: Within an episode, give every design's k-th run of the simulator the same
            seed. False gives each run a seed of its own.
        true_prior_var: The variance that means are drawn with. By default a finite `prior_var`,
            or else the named scenario's.
        true_noise_var: The variance of normal samples. By default a given `noise_var`, or else the
            named scenario's.
        **overrides: Any `Problem` field. Tables and simulators default to a flat prior, unknown
            noise and `n0=2`. With `outcomes="bernoulli"` the prior is uniform by default.
    """
    hidden = {
        "replications": replications,
        "simulator": simulator,
        "true_means": true_means,
        "true_prior_var": true_prior_var,
        "true_noise_var": true_noise_var,
    }
    known = (*_PROBLEM_FIELDS, "minimize", *hidden, "common_seeds")
    checks.keywords("the scenario", overrides, known)
    given = [name for name, value in hidden.items() if value is not None]
    if isinstance(scenario, Scenario):
        if given or overrides or minimize or not common_seeds:
            raise ValueError("a Scenario takes no other arguments: pass them to make_scenario")
        return scenario
    name = "high" if scenario is None else checks.one_of("scenario", scenario, SCENARIOS)
    if not checks.flag("common_seeds", common_seeds) and simulator is None:
        raise ValueError("common_seeds=False has a meaning only with simulator")
    _check_one_world(given)
    sign = -1.0 if checks.flag("minimize", minimize) else 1.0
    table = None if replications is None else as_table(replications)

    named, outside = SCENARIOS[name], table is not None or simulator is not None
    is_instance = named.means is not None and true_means is None and not outside
    if is_instance:
        if true_prior_var is not None:
            raise ValueError(f"true_prior_var has no meaning with {name}, whose means are fixed")
        true_means = named.means
    n = _count_alternatives(name, overrides, table, true_means, simulator, is_instance)
    named = named._replace(
        **{k: v(n) for k in ("prior_var", "noise_var") if callable(v := getattr(named, k))}
    )
    flat = true_means is not None and scenario is None and not overrides.keys() & _PRIOR_FIELDS
    defaults = _defaults(named, overrides, outside, flat)
    problem = Problem(**{"n_alternatives": n, **defaults, **overrides})
    binary = problem.outcomes == "bernoulli"
    means = None if true_means is None else checks.means("true_means", true_means, n)
    if binary:
        _check_bernoulli(problem, means, table, true_noise_var)
    if minimize:
        problem = replace(problem, prior_mean=0.0 - problem.arrays["prior_mean"])

    if table is not None:
        world = Replications(sign * table.values)
        return Scenario("replications", problem, world, minimize, table.names)
    if simulator is not None:
        truth = None if means is None else sign * means
        runs = Simulator(simulator, sign, truth, common_seeds, binary)
        return Scenario("simulator", problem, runs, minimize)
    if means is None:
        drawn = _drawn(problem, named, sign, true_prior_var, true_noise_var)
        return Scenario(name, problem, drawn, minimize)
    fixed = (
        FixedRates(sign, means)
        if binary
        else FixedMeans(sign * means, _true_noise(problem, named, true_noise_var))
    )
    return Scenario(name if is_instance else "fixed means", problem, fixed, minimize)


def _defaults(named: Named, overrides: dict[str, Any], outside: bool, flat: bool) -> dict[str, Any]:
    """The problem's fields. `outside` is for a table or a simulator."""
    defaults: dict[str, Any] = {
        "budget": named.budget,
        "n0": named.n0,
        "prior_var": named.prior_var,
        "noise_var": named.noise_var if named.noise_is_told else None,
        "outcomes": overrides.get("outcomes", named.outcomes),
    }
    if outside:
        defaults |= {"n0": 2, "prior_var": np.inf, "noise_var": None}
    if isinstance(defaults["outcomes"], str) and defaults["outcomes"] == "bernoulli":
        # A prior that is given only its mean is worth two samples, as the uniform one is.
        mean = checks.numbers("prior_mean", overrides.get("prior_mean", 0.5))
        var = np.maximum(abs(mean) * (1 - abs(mean)) / 3, 1e-100)
        return defaults | {"prior_mean": mean, "prior_var": var, "noise_var": None}
    if flat and not outside:
        # A prior around 0 would pull the least sampled furthest, and so reverse a ranking.
        defaults["prior_var"] = np.inf
        if overrides.get("n0") == 0:
            raise ValueError(
                "with true_means the prior is flat by default, which needs n0 of at least 1: "
                "raise n0, or give prior_mean and prior_var"
            )
    return defaults


def _check_bernoulli(
    problem: Problem, means: Floats | None, table: Table | None, true_noise_var: Any
) -> None:
    check_beta(problem.arrays["prior_mean"], problem.arrays["prior_var"])
    if true_noise_var is not None:
        raise ValueError("true_noise_var has no meaning with Bernoulli outcomes")
    if means is not None and (wrong := means[(means < 0) | (means > 1)]).size:
        raise ValueError(f"with Bernoulli outcomes, means must be from 0 to 1; got {wrong[0]:g}")
    if table is not None:
        values = table.values
        if (wrong := values[(values != 0) & (values != 1) & ~np.isnan(values)]).size:
            raise ValueError(f"with Bernoulli outcomes, samples must be 0 or 1; got {wrong[0]:g}")


def _true_noise(problem: Problem, named: Named, given: Any) -> Floats:
    n, noise_var = problem.n_alternatives, problem.noise_var or named.noise_var
    return np.broadcast_to(
        checks.variances("true_noise_var", noise_var if given is None else given, n), n
    )


def _drawn(
    problem: Problem, named: Named, sign: float, true_prior_var: Any, true_noise_var: Any
) -> World:
    n, believed = problem.n_alternatives, problem.arrays["prior_var"]
    if true_prior_var is None:
        true_prior_var = np.where(np.isfinite(believed), believed, named.prior_var)
    spread = np.broadcast_to(checks.variances("true_prior_var", true_prior_var, n), n)
    centre = np.broadcast_to(problem.arrays["prior_mean"], n)
    if problem.outcomes == "normal":
        return DrawnMeans(centre, spread, _true_noise(problem, named, true_noise_var))
    check_beta(sign * centre, spread, "true_prior_var")
    return DrawnRates(sign, sign * centre, spread)


def _check_one_world(given: list[str]) -> None:
    companions = {"simulator": "true_means", "true_means": "true_noise_var"}
    for other in given[1:]:
        if given[0] != "true_prior_var" and other != companions.get(given[0]):
            raise ValueError(f"{other} has no meaning together with {given[0]}: pass only one")


def _count_alternatives(
    name: str,
    overrides: dict[str, Any],
    table: Table | None,
    true_means: Any,
    simulator: Any,
    is_instance: bool,
) -> int:
    if simulator is not None and not callable(simulator):
        raise ValueError(f"simulator must be a function of (design, seed), got {simulator!r}")
    stated = overrides.get("n_alternatives")
    if table is not None:
        what, n = "replications", table.values.shape[1]
    elif true_means is not None:
        if checks.numbers("true_means", true_means).ndim != 1:
            raise ValueError("true_means must be a list with one number for each alternative")
        what, n = name if is_instance else "true_means", len(true_means)
    elif stated is None and simulator is not None:
        raise ValueError("a simulator needs n_alternatives, or true_means with one for each design")
    else:
        what, n = "", SCENARIOS[name].n_alternatives if stated is None else stated
    n = checks.whole_number("n_alternatives", n, 1, MAX_ALTERNATIVES)
    if stated is not None and stated != n:
        raise ValueError(f"{what} has {n} alternatives, but n_alternatives is {stated!r}")
    return n
