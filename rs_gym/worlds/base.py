"""The four sources of samples, and the hidden instances that they make.

Everything here has the inside sign: larger is better.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rs_gym._support import randomness
from rs_gym._support.arrays import Floats, Ints, Keys
from rs_gym._support.checks import MAX_MAGNITUDE


@dataclass
class Instances:
    """The hidden state of a batch of episodes. No agent is given one.

    Attributes:
        keys: What each episode's draws derive from.
        labels: The user's index of each alternative, shape (episodes, alternatives).
        cells: For each episode and alternative: samples taken, true mean, and noise standard
            deviation, side by side so that a draw reads one cache line. Unknown values are NaN.
    """

    keys: Keys
    labels: Ints
    cells: Floats

    @classmethod
    def build(cls, keys: Keys, labels: Ints, means: Any, noise_sd: Any = np.nan) -> Self:
        cells = np.zeros((*labels.shape, 3))
        cells[..., 1], cells[..., 2] = means, noise_sd
        return cls(keys, labels, cells)

    @property
    def taken(self) -> Floats:
        return self.cells[..., 0]

    @property
    def true_means(self) -> Floats:
        return self.cells[..., 1]

    def tie_breaks(self) -> Floats:
        return randomness.uniforms(self.keys, randomness.Purpose.TIE_BREAK.value, 1)[:, 0]

    def opportunity_cost(self, selected: Ints) -> Floats:
        """The gap from each selected mean to the best; exactly 0 for a correct selection."""
        means = self.true_means
        return means.max(axis=1) - means[np.arange(len(means)), selected]

    def put(self, episodes: Ints, other: "Instances") -> None:
        self.keys[episodes] = other.keys
        self.labels[episodes] = other.labels
        self.cells[episodes] = other.cells


class Source(ABC):
    """What answers samples. Copies of an environment share one, so it holds no episode's state."""

    knows_truth = True

    @abstractmethod
    def instances(self, keys: Keys, labels: Ints) -> Instances:
        """New episodes, in which alternative i is the user's design `labels[:, i]`."""

    @abstractmethod
    def draw(self, instances: Instances, alternatives: Ints) -> Floats:
        """The next samples, of shape (samples, episodes) like `alternatives`; −1 asks for none."""

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class _Normal(Source):
    def draw(self, instances: Instances, alternatives: Ints) -> Floats:
        # numpy makes an array sooner than a kernel returns one.
        samples = np.empty(alternatives.shape)
        randomness.normal_samples(instances.keys, instances.cells, alternatives, samples)
        return samples


@dataclass(frozen=True, eq=False)
class DrawnMeans(_Normal):
    """Normal samples around means that each episode draws from a normal distribution."""

    mean: Floats
    var: Floats
    noise_var: Floats

    def instances(self, keys: Keys, labels: Ints) -> Instances:
        means = self.mean + np.sqrt(self.var) * randomness.standard_means(keys, labels.shape[1])
        return Instances.build(keys, labels, means, np.sqrt(self.noise_var))


@dataclass(frozen=True, eq=False)
class FixedMeans(_Normal):
    """Normal samples around given means."""

    means: Floats
    noise_var: Floats

    def instances(self, keys: Keys, labels: Ints) -> Instances:
        return Instances.build(keys, labels, self.means[labels], np.sqrt(self.noise_var)[labels])


class Replications(Source):
    """Rows of a table, drawn with replacement. The truth is its column means; NaN is missing."""

    def __init__(self, table: Floats):
        self.table = np.ascontiguousarray(table)
        # Sorted, so that columns with the same values in another order tie exactly.
        self.means = np.nanmean(np.sort(table, axis=0), axis=0)

    def instances(self, keys: Keys, labels: Ints) -> Instances:
        return Instances.build(keys, labels, self.means[labels])

    def draw(self, instances: Instances, alternatives: Ints) -> Floats:
        return randomness.table_samples(
            instances.keys, instances.taken, instances.labels, self.table, alternatives
        )


class SimulatorError(ValueError):
    """A simulator raised, or returned something that is not a finite number."""


def run_simulator(simulate: Callable[[Any, int], Any], design: Any, seed: int) -> float:
    """One checked replication."""
    try:
        result = simulate(design, seed)
    except Exception as error:
        raise SimulatorError(
            f"the simulator raised {error!r} for design {design!r} with seed {seed}"
        ) from error
    return checked_output(result, design, seed)


def checked_output(result: Any, design: Any, seed: int) -> float:
    if isinstance(result, float) and abs(result) <= MAX_MAGNITUDE:  # the usual case, quickly
        return float(result)
    is_number = hasattr(result, "__float__") and not isinstance(result, str | bytes | complex)
    if not (is_number and np.ndim(result) == 0 and abs(float(result)) <= MAX_MAGNITUDE):
        raise SimulatorError(
            f"the simulator returned {result!r} for design {design!r} with seed {seed}; "
            f"it must return one finite number (within ±{MAX_MAGNITUDE:g})"
        )
    return float(result)


class Simulator(Source):
    """Calls of `simulate(design, seed)`. Every design's k-th sample has the same seed."""

    def __init__(self, simulate: Callable[[int, int], float], sign: float, means: Floats | None):
        self.simulate, self.sign, self.means = simulate, sign, means
        self.knows_truth = means is not None
        # Results of a draw that failed part-way, by (design, seed), so a retry does not pay again.
        self._unused: dict[tuple[int, int], float] = {}

    def instances(self, keys: Keys, labels: Ints) -> Instances:
        return Instances.build(keys, labels, np.nan if self.means is None else self.means[labels])

    def draw(self, instances: Instances, alternatives: Ints) -> Floats:
        samples = np.zeros(alternatives.shape)
        taken = instances.taken.copy()
        finished = {}
        try:
            for k, e in np.argwhere(alternatives >= 0).tolist():
                i = alternatives[k, e]
                number = taken[e, i : i + 1].astype(np.int64)
                seed = int(randomness.simulator_seeds(instances.keys[e], number)[0])
                run = (int(instances.labels[e, i]), seed)
                saved = self._unused.pop(run, None)
                finished[run] = run_simulator(self.simulate, *run) if saved is None else saved
                samples[k, e] = self.sign * finished[run]
                taken[e, i] += 1
        except BaseException:
            self._unused.update(finished)
            raise
        instances.taken[:] = taken
        return samples
