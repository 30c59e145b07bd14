"""A race on paired runs, for when neither a prior nor the noise is known.

It fits the model of a study to the samples, gives each design a share, tops up those furthest below
theirs, and fits again. A design that fell behind can come back.
"""

from rs_agents.alpharank.network import Weights
from rs_agents.procedure import Procedure
from rs_agents.study.allocation import shares, top_up
from rs_agents.study.belief import StudyBelief
from rs_agents.study.model.network import shipped_weights
from rs_agents.study.model.posterior import Posterior
from rs_gym import Belief, Problem
from rs_gym._support import Floats, Ints

_GROWTH = 0.25  # of the samples, between fits
_LARGEST_BATCH = 0.05  # of the budget


class Race(Procedure):
    """It makes no use of a problem's prior or noise."""

    name = "race"
    least_runs: int | None = 1
    weights: Weights | None = None  # training sets its own

    def prior(self, problem: Problem, n_episodes: int) -> Belief:
        return StudyBelief.of(problem, n_episodes)

    def ask(self, belief: Belief, running: Floats | None = None) -> Ints:
        assert isinstance(belief, StudyBelief)
        counts = belief.fit.counts if running is None else belief.fit.counts + running
        spent, budget = counts[0].sum(), belief.remaining[0] + belief.fit.counts[0].sum()
        size = min(max(min(_GROWTH * spent, _LARGEST_BATCH * budget), 1), budget - spent)
        weights, delta = self.weights or shipped_weights(), self.goal.delta
        posterior = Posterior(belief.fit, delta, weights=weights)
        wanted = shares(posterior, spent / budget, weights["allocation"])
        return top_up(counts - belief.surplus(), wanted, int(size))
