"""An agent of your own. To put it on the leaderboard:

python benchmarks/leaderboard.py --agents examples.own_agent:Challenger
"""

import numpy as np

from rs_agents import Policy


class Challenger(Policy):
    """Of the two alternatives with the highest upper bounds, sample the less certain."""

    plans_for_budget = False

    def act(self, belief):  # arrays have shape (episodes, alternatives)
        upper = belief.posterior_mean + 1.5 * np.sqrt(belief.posterior_var)
        top_two = np.argsort(np.where(belief.mask, -upper, np.inf), axis=1)[:, :2]
        variances = np.take_along_axis(belief.posterior_var * belief.mask, top_two, axis=1)
        return top_two[np.arange(belief.n_episodes), variances.argmax(axis=1)]
