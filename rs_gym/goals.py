"""The Goal seam: which selection is made, whether it is right, and how likely that is.

Rewards, scoring and a study's confidence all ask a goal. Arrays have a row for each episode.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from rs_gym._support import Bools, Floats, Ints, checks, kernel, randomness
from rs_gym.beliefs import Belief


@dataclass(frozen=True)
class Goal(ABC):
    """
    Attributes:
        delta: How far a selected mean may lie below one that is left out.
    """

    delta: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "delta", checks.real_number("delta", self.delta, 0))

    @abstractmethod
    def select(self, belief: Belief, tie_breaks: Floats) -> Ints:
        """Each episode's selection. Its uniform draw chooses among exact ties."""

    @abstractmethod
    def chance(self, belief: Belief, selected: Ints | None = None) -> Floats:
        """The probability that `selected`, by default what leads now, is right."""

    @abstractmethod
    def acceptable(self, true_means: Floats) -> Bools:
        """The alternatives that a right selection may hold."""

    @abstractmethod
    def loss(self, true_means: Floats, selected: Ints) -> Floats:
        """The opportunity cost: what the selection gives up against the best one."""

    @abstractmethod
    def is_met(self, true_means: Floats, selected: Ints) -> Bools: ...

    def as_seen(self, belief: Belief) -> Belief:
        """What to show a policy, which knows of no `delta`, so that it serves this goal."""
        return belief.with_margin(self.delta) if self.delta else belief


@dataclass(frozen=True)
class Best(Goal):
    """One alternative, which is right if its mean is within `delta` of the largest."""

    def select(self, belief: Belief, tie_breaks: Floats) -> Ints:
        return belief.select(tie_breaks)

    def chance(self, belief: Belief, selected: Ints | None = None) -> Floats:
        selected = belief.leaders()[0] if selected is None else selected
        return belief.chance_of_best(selected, self.delta)

    def acceptable(self, true_means: Floats) -> Bools:
        return true_means.max(axis=1, keepdims=True) - true_means <= self.delta

    def loss(self, true_means: Floats, selected: Ints) -> Floats:
        return _shortfalls(true_means, selected)

    def is_met(self, true_means: Floats, selected: Ints) -> Bools:
        return _shortfalls(true_means, selected) <= self.delta


@kernel
def _shortfalls(true_means: Floats, selected: Ints) -> Floats:
    shortfalls = np.zeros(selected.size)
    for e in range(selected.size):
        for mean in true_means[e]:
            shortfalls[e] = max(shortfalls[e], mean - true_means[e, selected[e]])
    return shortfalls


@dataclass(frozen=True, kw_only=True)
class Top(Goal):
    """`size` alternatives, in rising order of index. They are right if no other beats any of them
    by more than `delta`. The loss is that of their sum."""

    size: int

    def select(self, belief: Belief, tie_breaks: Floats) -> Ints:
        keys, purpose = tie_breaks.copy().view(np.uint64), randomness.Purpose.TIE_BREAK.value
        lots = randomness.uniforms(keys, purpose, belief.n_alternatives)
        behind = np.where(belief.mask, -belief.posterior_mean, np.inf)
        return np.sort(np.lexsort((lots, behind))[:, : self.size], axis=1)

    def chance(self, belief: Belief, selected: Ints | None = None) -> Floats:
        return belief.chance_of_top(belief.leading() if selected is None else selected, self.delta)

    def acceptable(self, true_means: Floats) -> Bools:
        return np.sort(true_means, axis=1)[:, -self.size, None] - true_means <= self.delta

    def loss(self, true_means: Floats, selected: Ints) -> Floats:
        own = np.sort(np.take_along_axis(true_means, selected, 1), axis=1)
        return np.asarray((np.sort(true_means, axis=1)[:, -self.size :] - own).sum(axis=1))

    def is_met(self, true_means: Floats, selected: Ints) -> Bools:
        others, cells = true_means.copy(), (np.arange(len(selected))[:, None], selected)
        others[cells] = -np.inf
        return np.asarray(others.max(axis=1) - true_means[cells].min(axis=1) <= self.delta)


THE_BEST = Best()


def goal_of(top: int, delta: float = 0.0) -> Goal:
    if top > 1:
        return Top(delta, size=top)
    return THE_BEST if delta == 0 else Best(delta)


def posterior_pcs(belief: Belief, selected: Ints | None = None, delta: float = 0.0) -> Floats:
    """For each episode, the probability that `selected` (by default the leader) is the best,
    or within `delta` of it. With `top` above 1, each episode's selection is a row."""
    return goal_of(belief.top, delta).chance(belief, selected)
