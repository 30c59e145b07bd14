"""The fitted belief: paired statistics, estimated noise, and a prior learned from the designs.

Means are modelled as μᵢ ~ N(centre, κ sᵢ²), with log κ uniform beforehand. A flat prior would be
overconfident when the means are close. Scaling by each design's own noise keeps a volatile design
from being pulled further toward the centre than a steady one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rs_agents.study.log import SampleLog
from rs_agents.study.pairing import paired_statistics
from rs_gym import Belief, posterior_pcs
from rs_gym._support import Floats, Ints, kernel
from rs_gym._support.vectormath import log
from rs_gym.beliefs.noise_estimate import estimate_noise

_SPREADS = np.concatenate([np.geomspace(1e-4, 1e2, 25), np.geomspace(1e3, 1e9, 7)])  # values of κ
_FEW_DESIGNS = 40


@dataclass(frozen=True)
class Fit:
    """Arrays have shape (episodes, alternatives), or (episodes, values of κ) for the last two."""

    counts: Floats
    means: Floats
    noise_var: Floats
    correlation: Floats
    centres: Floats
    weights: Floats

    @classmethod
    def of(cls, samples: SampleLog, shape: tuple[int, ...]) -> Self:
        counts, means, variances, correlation = paired_statistics(samples, shape)
        noise_var = np.empty(counts.shape, order="F")
        estimate_noise(
            counts.T.copy(), means.T.copy(), variances.T.copy(), (counts > 0).T.copy(), noise_var.T
        )
        noise_var = np.ascontiguousarray(noise_var)
        origins = means[np.arange(len(means)), counts.argmax(axis=1)]
        centres, evidence = _evidence(counts, means, origins, noise_var, _SPREADS)
        weights = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        return cls(
            counts, means, noise_var, correlation, centres, weights / weights.sum(1)[:, None]
        )

    def belief(self, remaining: Floats, noise_factor: Floats | float = 1.0) -> Belief:
        """One belief for each episode, with a prior on the wide side.

        κ is at least what the budget could detect, so that one good design among equal ones is not
        shrunk away. It is widened where there are few designs to learn it from.
        """
        n = self.counts.shape[1]
        detectable = n / (remaining + self.counts.sum(axis=1))
        spread = np.maximum(np.exp(self.weights @ np.log(_SPREADS)), detectable)
        return Belief.from_statistics(
            counts=self.counts,
            remaining=remaining,
            sample_mean=self.means,
            prior_mean=(self.weights * self.centres).sum(axis=1, keepdims=True),
            prior_var=(1 + (_FEW_DESIGNS / n) ** 2) * spread[:, None] * self.noise_var,
            noise_var=self.noise_var * np.reshape(noise_factor, (-1, 1)),
        )

    def error_variances(self) -> Floats:
        return self.noise_var / np.maximum(self.counts, 1)

    def confidence(self, selected: Ints, delta: float) -> Floats:
        """The chance that each selection is within `delta` of the best, with κ integrated out."""
        episodes, nodes = np.nonzero(self.weights > 1e-3)
        noise_var = self._cautious_noise(selected)[episodes]
        beliefs = Belief.from_statistics(
            counts=self.counts[episodes],
            remaining=0,
            sample_mean=self.means[episodes],
            prior_mean=self.centres[episodes, nodes, None],
            prior_var=_SPREADS[nodes, None] * noise_var,
            noise_var=noise_var,
        )
        weights = self.weights[episodes, nodes]
        pcs = posterior_pcs(beliefs, selected[episodes], delta)
        return np.bincount(episodes, weights * pcs) / np.bincount(episodes, weights)

    def _cautious_noise(self, selected: Ints) -> Floats:
        """Noise for the confidence. With skewed outputs, a rival that looks poor by bad luck also
        looks steady, so its variance is raised toward the selection's. All are then widened, as a t
        distribution would be. The constants were calibrated on normal, exponential and Bernoulli
        outputs, with and without early stopping."""
        own = np.arange(len(selected)), selected
        freedom = np.maximum(self.counts - 1, 1)
        shortfall = np.maximum(self.noise_var[own][:, None] - self.noise_var, 0)
        raised = self.noise_var + shortfall * 50 / (50 + freedom)
        return raised * (1.05 + 12 / freedom[own][:, None])


@kernel
def _evidence(
    counts: Floats, means: Floats, origins: Floats, noise: Floats, spreads: Floats
) -> tuple[Floats, Floats]:
    """For each κ: the best centre, and the means' log likelihood with the centre integrated out.

    Means are measured from `origins`, one of their own, so that a large shift loses no digits.
    """
    n_episodes, n_spreads = len(counts), spreads.size
    centres, evidence = np.zeros((n_episodes, n_spreads)), np.zeros((n_episodes, n_spreads))
    for e in range(n_episodes):
        precision, total = np.zeros(n_spreads), np.zeros(n_spreads)
        squares, logs = np.zeros(n_spreads), np.zeros(n_spreads)
        origin = origins[e]
        for i in range(counts.shape[1]):
            if counts[e, i] > 0:
                x, error, inverse = means[e, i] - origin, 1 / counts[e, i], 1 / noise[e, i]
                for g in range(spreads.size):
                    weight = inverse / (spreads[g] + error)
                    precision[g] += weight
                    total[g] += weight * x
                    squares[g] += weight * x * x
                    logs[g] += log(spreads[g] + error)
        for g in range(n_spreads):
            precision[g] += 1e-300
            shift = total[g] / precision[g]
            centres[e, g] = origin + shift
            evidence[e, g] = -0.5 * (squares[g] - total[g] * shift + logs[g] + log(precision[g]))
    return centres, evidence
