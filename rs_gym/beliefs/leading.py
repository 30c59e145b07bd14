"""Which alternative leads, and which is selected. Arrays are alternatives x episodes."""

import numpy as np

from rs_gym._support import Bools, Floats, Ints, batch_kernel, kernel

# For each episode: the leader, its posterior mean, and its posterior variance.
Leaders = tuple[Ints, Floats, Floats]


@batch_kernel
def find_leaders(mean: Floats, var: Floats, mask: Bools, n_episodes: int = 1) -> Leaders:
    n_alternatives = len(mean)
    leader = np.zeros(n_episodes, np.int64)
    top_mean, top_var = np.full(n_episodes, -np.inf), np.zeros(n_episodes)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            m, v, best, best_m, best_v = mean[i, e], var[i, e], leader[e], top_mean[e], top_var[e]
            leads = mask[i, e] & ((m > best_m) | ((m == best_m) & (v > best_v)))
            leader[e] = i if leads else best
            top_mean[e] = m if leads else best_m
            top_var[e] = v if leads else best_v
    return leader, top_mean, top_var


@kernel
def select_among_leaders(mean: Floats, mask: Bools, top_mean: Floats, tie_breaks: Floats) -> Ints:
    n_alternatives, n_episodes = mean.shape
    selected, tied = np.zeros(n_episodes, np.int64), np.zeros(n_episodes, np.int64)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            tied[e] += mask[i, e] & (mean[i, e] == top_mean[e])
    for e in range(n_episodes):
        tied[e] = int(tie_breaks[e] * tied[e])  # the ties to pass over
    for i in range(n_alternatives):
        for e in range(n_episodes):
            selected[e] += tied[e] >= 0
            tied[e] -= mask[i, e] & (mean[i, e] == top_mean[e])
    return selected - 1
