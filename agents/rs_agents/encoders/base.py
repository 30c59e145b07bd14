"""Named features of each alternative, and their layout as an observation."""

from abc import ABC, abstractmethod

import numpy as np

from rs_gym import Belief
from rs_gym._support import Floats, Ints


class Encoder(ABC):
    """
    Attributes:
        names: The features of an alternative. An observation has a block of N for each.
        sees_remaining: Whether the samples left follow the blocks.
    """

    names: tuple[str, ...]
    sees_remaining = False

    @abstractmethod
    def features(self, belief: Belief) -> Floats:
        """Of shape (features, alternatives, episodes)."""

    def size(self, n_alternatives: int) -> int:
        return len(self.names) * n_alternatives + self.sees_remaining

    def observations(self, belief: Belief, n_alternatives: int | None = None) -> Floats:
        """Of shape (episodes, size). With `n_alternatives`, the belief is padded to that many."""
        features = self.features(belief)
        if n_alternatives and (n_alternatives > belief.n_alternatives or not belief.mask.all()):
            padded = np.repeat(self._padding(features, belief)[:, None], n_alternatives, axis=1)
            np.copyto(padded[:, : belief.n_alternatives], features, where=belief.mask.T)
            features = padded
        rows = features.reshape(-1, belief.n_episodes)
        return (np.vstack([rows, belief.remaining]) if self.sees_remaining else rows).T

    def _padding(self, features: Floats, belief: Belief) -> Floats:
        """The features of a missing alternative: by default, those of the worst."""
        worst = np.where(belief.mask, belief.posterior_mean, np.inf).argmin(axis=1)
        return features[:, worst, np.arange(belief.n_episodes)]


def ranks(belief: Belief) -> Ints:
    """By posterior mean, from 0 for the leader, as alternatives x episodes. Padding comes last."""
    means = np.where(belief.mask, -belief.posterior_mean, np.inf)
    return means.argsort(axis=1, kind="stable").argsort(axis=1).T
