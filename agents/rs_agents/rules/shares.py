"""What OCBA, SOP and DAA have in common: each alternative has a share of the samples."""

from abc import abstractmethod

import numpy as np

from rs_agents.argmax import largest
from rs_agents.rules.base import Rule
from rs_gym import Belief
from rs_gym._support import Bools, Floats, Ints, batch_kernel


class ShareRule(Rule):
    """Samples argmax (t + 1) wᵢ − nᵢ, with t the samples so far and w the shares."""

    @abstractmethod
    def weights(self, mean: Floats, noise: Floats, belief: Belief) -> Floats:
        """In proportion to the shares. Arrays are alternatives x episodes."""

    def allocate(self, belief: Belief) -> Ints:
        weights = self.weights(belief.posterior_mean.T, belief.noise_var.T, belief)
        _to_shortfalls(weights, belief.counts.T, belief.mask.T)
        return largest(weights, belief.mask.T)


@batch_kernel
def _to_shortfalls(weights: Floats, counts: Floats, mask: Bools, n_episodes: int = 1) -> None:
    n_alternatives = len(counts)
    scale, total = np.ones(n_episodes), np.zeros(n_episodes)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            scale[e] += counts[i, e] * mask[i, e]
            total[e] += weights[i, e]
    for e in range(n_episodes):
        scale[e] = scale[e] / total[e] if total[e] > 0 else 0.0
    for i in range(n_alternatives):
        for e in range(n_episodes):
            weights[i, e] = scale[e] * weights[i, e] - counts[i, e]
