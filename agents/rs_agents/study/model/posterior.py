"""The model as a whole: which design leads, how far each is behind, and how sure that is."""

from functools import cached_property

import numpy as np

from rs_agents.alpharank.network import Weights
from rs_agents.study.model.evidence import Evidence, gather_evidence
from rs_agents.study.model.levels import Levels
from rs_agents.study.model.network import Verdicts, judge, shipped_weights
from rs_gym._support import Floats, Ints

_CAUTION = 1.8  # standard errors by which a design with few runs must lead
_RANKING_CAUTION = 0.2
_PAIRED_SLACK = 2.8
_FAR = 25.0  # five deviations, squared


def _thinness(fit: Levels) -> Floats:
    """How much more uncertain a level is than the most sampled design's. Paired rivals with a good
    part of its runs have none, since they may differ from it by far less than the typical noise."""
    enough = fit.counts.max(axis=1) / (1 + _PAIRED_SLACK * fit.slope)
    excess = np.maximum(fit.counts, 1) ** -0.5 - np.maximum(enough, 1e-9)[:, None] ** -0.5
    return np.asarray(np.sqrt(fit.noise_var)[:, None] * np.maximum(excess, 0))


class Posterior:
    """Each design beside one leader, for a batch of episodes.

    Args:
        delta: The leader is right if it is within this of the best.
        leaders: By default the highest level, less a caution for having few runs.
    """

    def __init__(
        self,
        fit: Levels,
        delta: float = 0.0,
        leaders: Ints | None = None,
        weights: Weights | None = None,
    ):
        self.fit, self.delta, self._weights = fit, delta, weights
        self._levels, self._thinness = np.where(fit.counts > 0, fit.levels, -np.inf), _thinness(fit)
        self.leaders = self.select(np.zeros(len(fit.counts))) if leaders is None else leaders
        self.of_leaders = np.arange(len(self.leaders)), self.leaders

    def select(self, tie_breaks: Floats) -> Ints:
        """Of equal designs it takes the most sampled, and then each episode's draw chooses."""
        cautious = self._levels - _CAUTION * self._thinness
        counts = self.fit.counts * (cautious == cautious.max(axis=1, keepdims=True))
        tied_so_far = (counts == counts.max(axis=1, keepdims=True)).cumsum(axis=1)
        return np.asarray((tied_so_far > tie_breaks[:, None] * tied_so_far[:, -1:]).argmax(axis=1))

    @cached_property
    def evidence(self) -> Evidence:
        standing = self._levels - _RANKING_CAUTION * self._thinness
        return gather_evidence(self.fit, standing, self.leaders, self.delta)

    @cached_property
    def verdicts(self) -> Verdicts:
        verdicts = judge(self.evidence, self._weights or shipped_weights())
        return Verdicts(*verdicts.transpose(2, 0, 1))

    @cached_property
    def chances(self) -> Floats:
        """The leader's chance of being right, and each rival's of being the best by over `delta`,
        among the designs with runs. They are equal while all runs have been the same."""
        odds = np.minimum(np.exp(self.verdicts.upset, dtype=float), self._most_odds())
        odds = (self.fit.counts > 0) * np.where(self.fit.noise_var[:, None] > 0, odds, 1)
        odds[self.of_leaders] = 1
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def confidence(self) -> Floats:
        """A design with no runs is as likely to be the best as any other."""
        return np.asarray(self.chances[self.of_leaders] * (self.fit.counts > 0).mean(axis=1))

    def _most_odds(self) -> Floats:
        """Like Chebyshev's bound. It keeps the network from doubting a gap far past any it met."""
        fit = self.fit
        spreads = np.maximum(fit.plain_var, fit.noise_var)[:, None] + fit.variances + 1e-300
        return np.asarray(spreads / (self.evidence.gaps**2 / _FAR + 1e-9 * spreads))

    def gap_errors(self) -> Floats:
        """Standard errors, widened until two of them hold the true gap 19 times in 20. They are NaN
        where nothing shows how large the noise is."""
        evidence, fit = self.evidence, self.fit
        errors = np.maximum(evidence.own_errors, evidence.errors * np.exp(self.verdicts.reach) / 2)
        has_scale = (fit.noise_var > 0) & (fit.counts.max(axis=1) > 1)
        errors = np.where((fit.counts > 0) & has_scale[:, None], errors, np.nan)
        errors[self.of_leaders] = 0
        return errors
