"""The asymptotically optimal allocation policy (Peng, Chong, Chen and Fu, 2018).

With v⁺ the posterior variance after one more sample, sample argmax V, where
V_b = min_j dⱼ²/(v_b⁺ + vⱼ) and Vᵢ = min(dᵢ²/(v_b + vᵢ⁺), min_{j≠i,b} dⱼ²/(v_b + vⱼ)). Sampling any
other alternative leaves the smallest ratio as it is, so only the leader or its nearest rival wins.
"""

import numpy as np

from rs_agents.rules.base import Rule
from rs_gym import Belief
from rs_gym._support import Bools, Floats, Ints, batch_kernel, inlined
from rs_gym._support.vectormath import squared_gap
from rs_gym.beliefs.leading import Leaders


@inlined
def _after_one_sample(var: float, noise: float) -> float:
    return var * noise / (var + noise)


@batch_kernel
def _leader_or_nearest(
    mean: Floats, var: Floats, noise: Floats, mask: Bools, leaders: Leaders, n_episodes: int = 1
) -> Ints:
    n_alternatives, (leader, top_mean, top_var) = len(mean), leaders
    next_top_var = np.empty(n_episodes)
    for e in range(n_episodes):
        next_top_var[e] = _after_one_sample(top_var[e], noise[leader[e], e])

    gaps, nearest = np.empty(n_episodes), leader.copy()
    leader_value = np.full(n_episodes, np.inf)
    smallest, second = np.full(n_episodes, np.inf), np.full(n_episodes, np.inf)
    for j in range(n_alternatives):
        for e in range(n_episodes):
            gap = squared_gap(top_mean[e], mean[j, e], top_var[e])
            gaps[e] = gap if mask[j, e] & (j != leader[e]) else np.inf
        for e in range(n_episodes):
            leader_value[e] = min(leader_value[e], gaps[e] / (next_top_var[e] + var[j, e]))
        for e in range(n_episodes):
            ratio, least, rival = gaps[e] / (top_var[e] + var[j, e]), smallest[e], nearest[e]
            nearest[e] = j if ratio < least else rival
            second[e] = min(second[e], max(ratio, least))
            smallest[e] = min(ratio, least)

    for e in range(n_episodes):
        j = nearest[e]
        gap = squared_gap(top_mean[e], mean[j, e], top_var[e])
        value = min(gap / (top_var[e] + _after_one_sample(var[j, e], noise[j, e])), second[e])
        nearest[e] = leader[e] if leader_value[e] >= value else j
    return nearest


class AOAP(Rule):
    name = "aoap"

    def allocate(self, belief: Belief) -> Ints:
        mean, var = belief.posterior_mean.T, belief.posterior_var.T
        return _leader_or_nearest(mean, var, belief.noise_var.T, belief.mask.T, belief.leaders())
