"""The Belief seam: a batch of posterior states, whatever their kind."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from rs_gym._support import Bools, Floats, Ints
from rs_gym.beliefs import layout
from rs_gym.beliefs.layout import ROW
from rs_gym.beliefs.leading import Leaders, find_leaders, select_among_leaders
from rs_gym.beliefs.separation import normal_separation
from rs_gym.problem import Problem

MAX_CELLS = 100_000_000


class Terms(NamedTuple):
    """The fields of a problem that a belief carries for policies, beside the samples left."""

    top: int = 1
    sample_cost: float | None = None


_PLAIN = Terms()


class Belief(ABC):
    """The posterior states of a batch of episodes.

    Arrays are read-only views with shape (episodes, alternatives), except `remaining`, which has
    one number for each episode. They change in place with `update`. They are in Fortran order, so
    `.T` is the contiguous alternatives x episodes array that kernels take.

    A kind of belief is a subclass with the abstract methods. One that names its `outcomes` is what
    the `from_` methods build for a problem with those outcomes.

    Attributes:
        posterior_mean, posterior_var: The posterior on each alternative's mean.
        counts: Samples taken so far, as floats.
        noise_var: The variance of one sample: known, or else the estimate in use.
        remaining: Samples left.
        mask: False for padding, which must be neither sampled nor selected.
        prior_mean, prior_precision: The prior; the precision 1 / prior variance is 0 if it is flat.
        sample_mean, sample_var: 0 before the first and the second sample.
        noise_known: Whether `noise_var` was given.
        estimates_noise: Whether `update` revises `noise_var`.
        outcomes, top, sample_cost, n_actions: As in the problem.
    """

    outcomes: ClassVar[str]
    _kinds: ClassVar[dict[str, type[Belief]]] = {}

    def __init_subclass__(cls, outcomes: str | None = None):
        if outcomes is not None:
            cls._kinds[outcomes], cls.outcomes = cls, outcomes

    def __init__(
        self,
        table: Floats,
        remaining: Floats,
        mask: Bools,
        noise_known: bool,
        estimates_noise: bool,
        terms: Terms = _PLAIN,
    ):
        """Wrap existing storage. The `from_` methods build a belief."""
        self._table, self._remaining, self._mask = table, remaining, mask
        self.noise_known, self.estimates_noise = noise_known, estimates_noise
        self.n_alternatives, self.n_episodes = mask.shape
        self._terms, (self.top, self.sample_cost) = terms, terms
        self.n_actions = self.n_alternatives + (self.sample_cost is not None)
        self._fields = table[:, : mask.size].reshape(len(ROW), *mask.shape).transpose(0, 2, 1)
        self._sample_var_row, self._noise_row = (
            (ROW.seen_var, ROW.unseen_var) if noise_known else (ROW.unseen_var, ROW.seen_var)
        )

        fields = _read_only(self._fields)
        self.prior_mean: Floats = fields[ROW.prior_mean]
        self.prior_precision: Floats = fields[ROW.prior_precision]
        self.counts: Floats = fields[ROW.counts]
        self.sample_mean: Floats = fields[ROW.sample_mean]
        self.sample_var: Floats = fields[self._sample_var_row]
        self.noise_var: Floats = fields[self._noise_row]
        self.posterior_mean: Floats = fields[ROW.mean]
        self.posterior_var: Floats = fields[ROW.var]
        self.remaining: Floats = _read_only(remaining)
        self.mask: Bools = _read_only(mask.T)

    def __reduce__(self) -> tuple[Any, ...]:
        # Copying the attributes one by one would cut the views loose from the table.
        storage = (self._table, self._remaining, self._mask)
        return type(self), (*storage, self.noise_known, self.estimates_noise, self._terms)

    @classmethod
    def from_statistics(
        cls,
        *,
        counts: ArrayLike,
        remaining: ArrayLike,
        sample_mean: ArrayLike = 0.0,
        sample_var: ArrayLike = 0.0,
        prior_mean: ArrayLike = 0.0,
        prior_var: ArrayLike,
        noise_var: ArrayLike | None,
        mask: ArrayLike = True,
        outcomes: str = "normal",
        top: int = 1,
        sample_cost: float | None = None,
    ) -> Belief:
        """Beliefs with a prior, noise and budget each. All broadcast to the shape of `counts`."""
        n_episodes, n_alternatives = np.shape(counts)
        belief = cls._kinds[outcomes]._blank(
            n_episodes, n_alternatives, prior_mean, prior_var, noise_var, Terms(top, sample_cost)
        )
        belief._fields[ROW.counts] = counts
        belief._fields[ROW.sample_mean] = sample_mean
        belief._fields[belief._sample_var_row] = sample_var
        belief._remaining[:] = remaining
        belief._mask.T[:] = mask
        belief._refresh()
        return belief

    @classmethod
    def from_problem(cls, problem: Problem, n_episodes: int = 1) -> Belief:
        """The prior, before the warm-up."""
        kind, terms = cls._kinds[problem.outcomes], Terms(problem.top, problem.sample_cost)
        belief = kind._blank(n_episodes, problem.n_alternatives, **problem.arrays, terms=terms)
        belief._remaining[:] = problem.budget
        belief._refresh()
        return belief

    @classmethod
    def from_observations(cls, problem: Problem, observations: Floats) -> Belief:
        """The beliefs behind observations of shape (episodes, 4N+1)."""
        belief = cls.from_problem(problem, len(observations))
        belief.become(observations)
        return belief

    @classmethod
    def _blank(
        cls,
        n_episodes: int,
        n: int,
        prior_mean: Any,
        prior_var: Any,
        noise_var: Any,
        terms: Terms = _PLAIN,
    ) -> Self:
        check_batch_size(n_episodes, n)
        known = noise_var is not None or cls.outcomes == "bernoulli"
        table, mask = (
            np.zeros(layout.table_shape(n * n_episodes)),
            np.ones((n, n_episodes), dtype=bool),
        )
        belief = cls(table, np.zeros(n_episodes), mask, known, not known, terms)
        belief._fields[ROW.prior_mean] = prior_mean
        belief._fields[ROW.prior_precision] = np.divide(1.0, prior_var)
        if noise_var is not None:
            belief._fields[belief._noise_row] = noise_var
        return belief

    def become(self, observations: Floats) -> None:
        """Change to the beliefs behind these observations of the same problem.

        Unknown noise stays at the observed estimate, since the sample variances are not shown.
        """
        self.estimates_noise = False
        if not layout.unobserve(observations.ravel("F"), self._table, self._remaining):
            raise ValueError("an observation must be finite, got NaN or infinity")
        if not self._recover_counts():
            raise ValueError(
                "the observation's variances are not those of this agent's Problem: build the "
                "agent from env.unwrapped.problem, and pass it observations that are not "
                "normalised. With scenario='family', pass that environment's current ones"
            )

    @abstractmethod
    def update(self, alternatives: Ints, samples: Floats, size: float = 1.0) -> None:
        """Take in samples. Both have shape (samples, episodes); alternative −1 is no sample.

        With `size`, each is the mean of that many samples, as varied as `noise_var` says.
        """

    @abstractmethod
    def chance_of_best(self, selected: Ints, delta: float = 0.0) -> Floats:
        """For each episode, the probability that `selected` is within `delta` of the best."""

    def chance_of_top(self, selected: Ints, delta: float = 0.0) -> Floats:
        """The same for rows of `selected`: that none left out exceeds one of them by `delta`."""
        mean, var = self.posterior_mean.T, self.posterior_var.T
        return normal_separation(mean, var, self.mask.T, selected, delta)

    def as_outcomes(self, alternatives: Ints, samples: Floats, size: float) -> Floats:
        """Normal draws with the predictive mean and variance, as samples that could occur."""
        return samples

    @abstractmethod
    def _refresh(self) -> None:
        """Work out the posteriors from the prior and the statistics."""

    @abstractmethod
    def _recover_counts(self) -> bool:
        """Work out the counts from the observed rows. False if no counts give them."""

    def observations(self) -> Floats:
        """A new array of shape (episodes, 4N+1), in Fortran order."""
        return self.flat_observations().reshape(-1, self.n_episodes).T

    def flat_observations(self) -> Floats:
        """The same numbers in one dimension. For a batch of one, this is its observation."""
        flat = np.empty((4 * self.n_alternatives + 1) * self.n_episodes)
        layout.observe(self._table, self._remaining, flat)
        return flat

    def take(self, episodes: Ints) -> Self:
        """A copy of these episodes (indices from 0), which may repeat."""
        remaining = self._remaining[episodes]
        table = np.empty(layout.table_shape(self.n_alternatives * len(remaining)))
        mask = layout.take(self._table, self._mask, episodes, table)
        return type(self)(
            table, remaining, mask, self.noise_known, self.estimates_noise, self._terms
        )

    def put(self, episodes: Ints, other: Belief, sources: Ints) -> None:
        """Overwrite these episodes with episodes `sources` of `other`."""
        layout.put(self._table, self._mask, episodes, other._table, other._mask, sources)
        self._remaining[episodes] = other._remaining[sources]

    def hypothetical(self, episodes: Ints, most_remaining: float = np.inf) -> Self:
        """A copy to look ahead on. Its noise is fixed: made-up samples say nothing about it."""
        belief = self.take(episodes)
        belief.estimates_noise = False
        np.minimum(belief._remaining, most_remaining, out=belief._remaining)
        return belief

    def anticipating(self, running: Floats) -> Self:
        """A copy in which the samples still running have come back at their posterior means."""
        belief = self.hypothetical(np.arange(self.n_episodes))
        counts = self.counts + running
        belief._fields[ROW.counts] = counts
        shift = (self.posterior_mean - self.sample_mean) * running / np.maximum(counts, 1)
        belief._fields[ROW.sample_mean] += shift
        belief._remaining -= running.sum(axis=1)
        belief._refresh()
        return belief

    def with_margin(self, delta: float) -> Self:
        """A copy in which what leads is `delta` further ahead: what a rival must overcome when
        anything within `delta` of the best will do."""
        episodes = np.arange(self.n_episodes)
        belief, leading = self.hypothetical(episodes), self.leading()
        for row in (ROW.prior_mean, ROW.sample_mean, ROW.mean):
            belief._fields[row, episodes[:, None], leading] += delta
        return belief

    def only(self, shown: Bools) -> Self:
        """A view in which the rest are padding, and the one best is sought."""
        storage = self._table, self._remaining, self._mask & shown.T
        return type(self)(*storage, self.noise_known, False)

    def regroup(self, members: Ints, remaining: ArrayLike) -> Self:
        """Groups of alternatives as episodes of their own.

        `members` has shape (episodes, groups, size), with −1 for padding. The result has the first
        episode's groups, then the second's, and so on. Each seeks its one best, and cannot stop.
        """
        n_episodes, n_groups, size = members.shape
        groups = self._blank(
            n_episodes * n_groups, size, 0.0, 1.0, 1.0 if self.noise_known else None
        )
        episodes = np.arange(n_episodes)[:, None, None]
        groups._fields[:] = self._fields[:, episodes, members].reshape(len(ROW), -1, size)
        groups._mask.T[:] = members.reshape(-1, size) >= 0
        groups._remaining[:] = remaining
        groups.estimates_noise = self.estimates_noise
        return groups

    def leaders(self) -> Leaders:
        """Each episode's alternative with the largest posterior mean, that mean, and its variance.

        Of tied leaders it is the least certain, so that rules keep sampling all of them.
        """
        return find_leaders(self.posterior_mean.T, self.posterior_var.T, self.mask.T)

    def leading(self) -> Ints:
        """The `top` largest posterior means of each episode, of shape (episodes, top)."""
        if self.top == 1:
            return self.leaders()[0][:, None]
        behind = np.where(self.mask, -self.posterior_mean, np.inf)
        return np.sort(behind.argpartition(self.top - 1, axis=1)[:, : self.top], axis=1)

    def requests(self, actions: Ints) -> Ints:
        """One action for each episode, as `update` takes them: to stop is to ask for none."""
        if self.sample_cost is None:
            return actions[None]
        return np.where(actions == self.n_alternatives, -1, actions)[None]

    def select(self, tie_breaks: Floats) -> Ints:
        """The largest posterior mean; each episode's uniform draw chooses among exact ties."""
        return select_among_leaders(
            self.posterior_mean.T, self.mask.T, self.leaders()[1], tie_breaks
        )


def check_batch_size(n_episodes: int, n_alternatives: int) -> None:
    if n_alternatives * n_episodes > MAX_CELLS:
        raise ValueError(
            f"a batch may hold {MAX_CELLS:,} alternatives in all, got {n_episodes:,} episodes of "
            f"{n_alternatives:,}"
        )


def _read_only(array: Any) -> Any:
    view = array.view()
    view.setflags(write=False)
    return view
