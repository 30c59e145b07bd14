"""More inputs for AlphaRank: what is asked, and what kind of world the samples suggest.

A prior may be flat or wrong. The pack, which is all the posterior means, then shows whether there
is one good alternative among equals, or a wide spread.
"""

import math
from enum import IntEnum

import numpy as np

from rs_agents.encoders import ratios
from rs_gym import Belief
from rs_gym._support import Bools, Floats, batch_kernel
from rs_gym._support.vectormath import log


class Context(IntEnum):
    """They follow the ratios, in the order of stored weights."""

    ABOVE_PACK = 0  # in its own standard deviations
    COUNT_OVER_MEAN = 1
    PACK_SPREAD = 2  # the mean square of those
    SPENT = 3  # the share of the budget
    IS_BERNOULLI = 4
    HAS_COST = 5
    COST = 6
    TOP = 7


N_INPUTS = ratios.N_FEATURES + len(Context)


def is_general(belief: Belief) -> Bools:
    """The episodes that are not the plain problem: a normal prior, the one best, and no cost."""
    if belief.outcomes != "normal" or belief.top > 1 or belief.sample_cost is not None:
        return np.ones(belief.n_episodes, dtype=bool)
    return np.asarray(belief.prior_precision.min(axis=1) == 0)


def network_inputs(belief: Belief) -> tuple[Floats, Floats]:
    """As `ratio_features`, with these after them."""
    features, pools = ratios.ratio_features(belief, len(Context))
    context = features[ratios.N_FEATURES :]
    statistics = belief.posterior_mean.T, belief.posterior_var.T, belief.counts.T
    cost = belief.sample_cost
    asked = (
        float(belief.outcomes == "bernoulli"),
        float(cost is not None),
        0.0 if cost is None else math.log(1000 * min(max(cost, 1e-6), 0.1)) / 2,
        math.log(belief.top),
    )
    _fill(*statistics, belief.mask.T, belief.remaining, asked, context)
    return features, pools


@batch_kernel
def _fill(
    mean: Floats,
    var: Floats,
    counts: Floats,
    mask: Bools,
    remaining: Floats,
    asked: tuple[float, ...],
    out: Floats,
    n_episodes: int = 1,
) -> None:
    size, spent = np.zeros(n_episodes), np.zeros(n_episodes)
    centre, spread = np.zeros(n_episodes), np.zeros(n_episodes)
    for i in range(len(mean)):
        for e in range(n_episodes):
            size[e] += mask[i, e]
            spent[e] += mask[i, e] * counts[i, e]
            centre[e] += mask[i, e] * mean[i, e]
    for i in range(len(mean)):
        for e in range(n_episodes):
            above = min(max((mean[i, e] - centre[e] / size[e]) / math.sqrt(var[i, e]), -1e3), 1e3)
            out[Context.ABOVE_PACK.value, i, e] = math.copysign(log(1 + abs(above)), above)
            spread[e] += mask[i, e] * min(above**2, 100.0) / size[e]
        for e in range(n_episodes):
            ratio = (counts[i, e] + 1) / (spent[e] / size[e] + 1)
            out[Context.COUNT_OVER_MEAN.value, i, e] = log(ratio)
    for e in range(n_episodes):
        spread[e], spent[e] = log(1 + spread[e]) - 1, spent[e] / max(spent[e] + remaining[e], 1.0)
    for i in range(len(mean)):
        for e in range(n_episodes):
            out[Context.PACK_SPREAD.value, i, e] = spread[e]
            out[Context.SPENT.value, i, e] = 2 * spent[e] - 1
    for k in range(len(asked)):
        out[Context.IS_BERNOULLI.value + k] = asked[k]
