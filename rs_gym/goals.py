"""The Goal seam: which selection is made, whether it is right, and how likely that is.

Rewards, scoring and a study's confidence all ask a goal. Arrays have a row for each episode.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from rs_gym._support import Bools, Floats, Ints, checks
from rs_gym.beliefs import Belief


class Goal(ABC):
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

    def is_met(self, true_means: Floats, selected: Ints) -> Bools:
        places = selected.reshape(len(selected), -1)
        return np.asarray(np.take_along_axis(self.acceptable(true_means), places, 1).all(axis=1))

    def as_seen(self, belief: Belief) -> Belief:
        """What to show a policy, which aims for the very best, so that it serves this goal."""
        return belief


@dataclass(frozen=True)
class Best(Goal):
    """One alternative, which is right if its mean is within `delta` of the largest."""

    delta: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "delta", checks.real_number("delta", self.delta, 0))

    def select(self, belief: Belief, tie_breaks: Floats) -> Ints:
        return belief.select(tie_breaks)

    def chance(self, belief: Belief, selected: Ints | None = None) -> Floats:
        selected = belief.leaders()[0] if selected is None else selected
        return belief.chance_of_best(selected, self.delta)

    def acceptable(self, true_means: Floats) -> Bools:
        return true_means.max(axis=1, keepdims=True) - true_means <= self.delta

    def loss(self, true_means: Floats, selected: Ints) -> Floats:
        return true_means.max(axis=1) - true_means[np.arange(len(selected)), selected]

    def as_seen(self, belief: Belief) -> Belief:
        return belief.with_margin(self.delta) if self.delta else belief


THE_BEST = Best()


def posterior_pcs(belief: Belief, selected: Ints | None = None, delta: float = 0.0) -> Floats:
    """For each episode, the probability that `selected` (by default the leader) is the best,
    or within `delta` of it."""
    return (Best(delta) if delta else THE_BEST).chance(belief, selected)
