"""A batch of posterior states, and the one Bayesian update.

With prior mean m0 and variance v0, noise variance s², count n and sample mean x̄, an alternative's
posterior has variance v = 1 / (1/v0 + n/s²) and mean m = x̄ + (v/v0) (m0 − x̄).
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rs_gym._support.arrays import Bools, Floats, Ints
from rs_gym._support.compiling import inlined, kernel
from rs_gym.beliefs.leading import find_leaders, select_among_leaders
from rs_gym.beliefs.noise_estimate import estimate_noise
from rs_gym.problem import Problem

MAX_CELLS = 100_000_000

# A belief is one table with these rows, each holding alternatives x episodes cells. The last four
# are the observation's blocks. The sample variance and the noise variance trade places, so that the
# one in the observation is the estimate in use when noise is unknown.
_PRIOR_MEAN, _PRIOR_PRECISION, _COUNT, _UNSEEN_VAR, _SAMPLE_MEAN, _SEEN_VAR, _MEAN, _VAR = range(8)
_N_FIELDS = 8


class Belief:
    """The posterior states of a batch of episodes.

    Arrays are read-only views with shape (episodes, alternatives), except `remaining`, which has
    one number for each episode. They change in place with `update`. They are in Fortran order, so
    `.T` is the contiguous alternatives x episodes array that kernels take.

    Attributes:
        posterior_mean, posterior_var: The normal posterior on each alternative's mean.
        counts: Samples taken so far, as floats.
        noise_var: The variance of one sample: known, or else the estimate in use.
        remaining: Samples left.
        mask: False for padding, which must be neither sampled nor selected.
        prior_mean, prior_precision: The prior; the precision 1 / prior variance is 0 if it is flat.
        sample_mean, sample_var: 0 before the first and the second sample.
        noise_known: Whether `noise_var` was given.
        estimates_noise: Whether `update` revises `noise_var`.
    """

    def __init__(
        self,
        table: Floats,
        remaining: Floats,
        mask: Bools,
        noise_known: bool,
        estimates_noise: bool,
    ):
        """Wrap existing storage. The `from_` methods build a belief."""
        self._table, self._remaining, self._mask = table, remaining, mask
        self.noise_known, self.estimates_noise = noise_known, estimates_noise
        self.n_alternatives, self.n_episodes = mask.shape
        self._fields = table[:, : mask.size].reshape(_N_FIELDS, *mask.shape).transpose(0, 2, 1)
        self._sample_var_row, self._noise_row = (
            (_SEEN_VAR, _UNSEEN_VAR) if noise_known else (_UNSEEN_VAR, _SEEN_VAR)
        )

        fields = _read_only(self._fields)
        self.prior_mean: Floats = fields[_PRIOR_MEAN]
        self.prior_precision: Floats = fields[_PRIOR_PRECISION]
        self.counts: Floats = fields[_COUNT]
        self.sample_mean: Floats = fields[_SAMPLE_MEAN]
        self.sample_var: Floats = fields[self._sample_var_row]
        self.noise_var: Floats = fields[self._noise_row]
        self.posterior_mean: Floats = fields[_MEAN]
        self.posterior_var: Floats = fields[_VAR]
        self.remaining: Floats = _read_only(remaining)
        self.mask: Bools = _read_only(mask.T)

    def __reduce__(self) -> tuple[Any, ...]:
        # Copying the attributes one by one would cut the views loose from the table.
        storage = (self._table, self._remaining, self._mask)
        return type(self), (*storage, self.noise_known, self.estimates_noise)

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
    ) -> Self:
        """Beliefs with a prior, noise and budget each. All broadcast to the shape of `counts`."""
        n_episodes, n_alternatives = np.shape(counts)
        belief = cls._blank(n_episodes, n_alternatives, prior_mean, prior_var, noise_var)
        belief._fields[_COUNT] = counts
        belief._fields[_SAMPLE_MEAN] = sample_mean
        belief._fields[belief._sample_var_row] = sample_var
        belief._remaining[:] = remaining
        belief._mask.T[:] = mask
        belief._refresh()
        return belief

    @classmethod
    def from_problem(cls, problem: Problem, n_episodes: int = 1) -> Self:
        """The prior, before the warm-up."""
        belief = cls._blank(n_episodes, problem.n_alternatives, **problem.arrays)
        belief._remaining[:] = problem.budget
        belief._refresh()
        return belief

    @classmethod
    def from_observations(cls, problem: Problem, observations: Floats) -> Self:
        """The beliefs behind observations of shape (episodes, 4N+1)."""
        belief = cls._blank(len(observations), problem.n_alternatives, **problem.arrays)
        belief.become(observations)
        return belief

    @classmethod
    def _blank(
        cls, n_episodes: int, n: int, prior_mean: Any, prior_var: Any, noise_var: Any
    ) -> Self:
        check_batch_size(n_episodes, n)
        known = noise_var is not None
        table, mask = np.zeros(_table_shape(n * n_episodes)), np.ones((n, n_episodes), dtype=bool)
        belief = cls(table, np.zeros(n_episodes), mask, known, not known)
        belief._fields[_PRIOR_MEAN] = prior_mean
        belief._fields[_PRIOR_PRECISION] = np.divide(1.0, prior_var)
        if known:
            belief._fields[belief._noise_row] = noise_var
        return belief

    def become(self, observations: Floats) -> None:
        """Change to the beliefs behind these observations of the same problem.

        Unknown noise stays at the observed estimate, since the sample variances are not shown.
        """
        self.estimates_noise = False
        if _unobserve(observations.ravel("F"), self._table, self._remaining, self._noise_row):
            return
        if not np.isfinite(observations).all():
            raise ValueError("an observation must be finite, got NaN or infinity")
        raise ValueError(
            "the observation's variances are not those of this agent's Problem: build the agent "
            "from env.unwrapped.problem, and pass it observations that are not normalised"
        )

    def update(self, alternatives: Ints, samples: Floats, size: float = 1.0) -> None:
        """Take in samples. Both have shape (samples, episodes); alternative −1 is no sample.

        With `size`, each is the mean of that many samples, as varied as `noise_var` says.
        """
        _record(self._table, self._remaining, self._noise_row, alternatives, samples, size)
        if self.estimates_noise:
            self._refresh()

    def _refresh(self) -> None:
        if self.estimates_noise:
            estimate_noise(
                self.counts.T,
                self.sample_mean.T,
                self.sample_var.T,
                self.mask.T,
                self._fields[self._noise_row].T,
            )
        _recompute_posteriors(self._table, self._mask.size, self._noise_row)

    def observations(self) -> Floats:
        """A new array of shape (episodes, 4N+1), in Fortran order."""
        return self.flat_observations().reshape(-1, self.n_episodes).T

    def flat_observations(self) -> Floats:
        """The same numbers in one dimension. For a batch of one, this is its observation."""
        flat = np.empty((4 * self.n_alternatives + 1) * self.n_episodes)
        _observe(self._table, self._remaining, flat)
        return flat

    def take(self, episodes: Ints) -> Self:
        """A copy of these episodes (indices from 0), which may repeat."""
        remaining = self._remaining[episodes]
        table = np.empty(_table_shape(self.n_alternatives * len(remaining)))
        mask = _take(self._table, self._mask, episodes, table)
        return type(self)(table, remaining, mask, self.noise_known, self.estimates_noise)

    def put(self, episodes: Ints, other: "Belief") -> None:
        """Overwrite these episodes with those of `other`."""
        self._fields[:, episodes] = other._fields
        self._remaining[episodes] = other._remaining
        self._mask[:, episodes] = other._mask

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
        belief._fields[_COUNT] = counts
        shift = (self.posterior_mean - self.sample_mean) * running / np.maximum(counts, 1)
        belief._fields[_SAMPLE_MEAN] += shift
        belief._remaining -= running.sum(axis=1)
        belief._refresh()
        return belief

    def with_margin(self, delta: float) -> Self:
        """A copy in which the leader is `delta` further ahead: what a rival must overcome when
        anything within `delta` of the best will do."""
        episodes = np.arange(self.n_episodes)
        belief, leaders = self.hypothetical(episodes), self.leaders()[0]
        for row in (_PRIOR_MEAN, _SAMPLE_MEAN, _MEAN):
            belief._fields[row, episodes, leaders] += delta
        return belief

    def regroup(self, members: Ints, remaining: ArrayLike) -> Self:
        """Groups of alternatives as episodes of their own.

        `members` has shape (episodes, groups, size), with −1 for padding. The result has the first
        episode's groups, then the second's, and so on.
        """
        n_episodes, n_groups, size = members.shape
        groups = self._blank(
            n_episodes * n_groups, size, 0.0, 1.0, 1.0 if self.noise_known else None
        )
        episodes = np.arange(n_episodes)[:, None, None]
        groups._fields[:] = self._fields[:, episodes, members].reshape(_N_FIELDS, -1, size)
        groups._mask.T[:] = members.reshape(-1, size) >= 0
        groups._remaining[:] = remaining
        groups.estimates_noise = self.estimates_noise
        return groups

    def leaders(self) -> tuple[Ints, Floats, Floats]:
        """Each episode's alternative with the largest posterior mean, that mean, and its variance.

        Of tied leaders it is the least certain, so that rules keep sampling all of them.
        """
        return find_leaders(self.posterior_mean.T, self.posterior_var.T, self.mask.T)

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


def _table_shape(n_cells: int) -> tuple[int, int]:
    """Long rows start 448 bytes apart within a 4 KiB page. Otherwise, in a batch of 1,024, all the
    fields of an episode fall in one set of the cache and an update is six times slower."""
    return _N_FIELDS, n_cells + (56 - n_cells) % 512 * (n_cells >= 512)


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
    sample_var = _SEEN_VAR + _UNSEEN_VAR - noise
    for k in range(alternatives.shape[0]):
        for e in range(remaining.size):
            if alternatives[k, e] < 0:
                continue
            c = np.uint64(alternatives[k, e] * remaining.size + e)
            before, noise_var = table[_COUNT, c], table[noise, c]
            count = before + size
            step = samples[k, e] - table[_SAMPLE_MEAN, c]
            shift = step * size / count
            mean = table[_SAMPLE_MEAN, c] + shift
            if count > 1:
                squares = table[sample_var, c] * (before - 1) + step * shift * before
                table[sample_var, c] = (squares + (size - 1) * noise_var) / (count - 1)
            table[_COUNT, c], table[_SAMPLE_MEAN, c] = count, mean
            table[_MEAN, c], table[_VAR, c] = _posterior(
                table[_PRIOR_MEAN, c], table[_PRIOR_PRECISION, c], noise_var, count, mean
            )
            remaining[e] -= size


@kernel
def _recompute_posteriors(table: Floats, n_cells: int, noise_row: int) -> None:
    prior_mean, precision, noise = table[_PRIOR_MEAN], table[_PRIOR_PRECISION], table[noise_row]
    count, sample_mean, mean, var = table[_COUNT], table[_SAMPLE_MEAN], table[_MEAN], table[_VAR]
    for c in range(n_cells):
        mean[c], var[c] = _posterior(
            prior_mean[c], precision[c], noise[c], count[c], sample_mean[c]
        )


@kernel
def _observe(table: Floats, remaining: Floats, flat: Floats) -> None:
    n_cells = (flat.size - remaining.size) // 4
    for block in range(5):
        source = table[_SAMPLE_MEAN + block, :n_cells] if block < 4 else remaining
        target = flat[block * n_cells :]
        for c in range(source.size):
            target[c] = source[c]


@kernel
def _unobserve(flat: Floats, table: Floats, remaining: Floats, noise_row: int) -> bool:
    """The reverse, with counts n = s² (1/v − 1/v0). False if no belief gives this observation."""
    n_cells, valid = (flat.size - remaining.size) // 4, True
    for block in range(5):
        target = table[_SAMPLE_MEAN + block, :n_cells] if block < 4 else remaining
        source = flat[block * n_cells :]
        for c in range(target.size):
            target[c] = source[c]
            valid &= abs(source[c]) < np.inf
    counts, precision = table[_COUNT], table[_PRIOR_PRECISION]
    noise, var = table[noise_row], table[_VAR]
    for c in range(n_cells):
        ratio = noise[c] / var[c]
        count = ratio - noise[c] * precision[c]
        counts[c] = whole = max(np.rint(count), 0.0)
        # The tolerance admits observations that went through float32.
        valid &= (var[c] > 0) & (noise[c] > 0) & (abs(count - whole) <= 1e-5 * ratio)
    return valid


@kernel
def _take(table: Floats, mask: Bools, episodes: Ints, taken: Floats) -> Bools:
    n_alternatives, n_episodes = mask.shape
    taken_mask = np.empty((n_alternatives, episodes.size), np.bool_)
    for i in range(n_alternatives):
        for e in range(episodes.size):
            taken_mask[i, e] = mask[i, episodes[e]]
        for field in range(_N_FIELDS):
            source, target = table[field, i * n_episodes :], taken[field, i * episodes.size :]
            for e in range(episodes.size):
                target[e] = source[np.uint64(episodes[e])]
    return taken_mask
