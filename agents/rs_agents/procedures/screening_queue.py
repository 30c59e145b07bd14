"""The queue that `screen` samples from, and takes its finalists from.

It is ordered by the chance that an alternative lies above τ, the likely size of the largest mean,
times v/s², which is how much one more sample would settle.
"""

import math

import numpy as np

from rs_gym import Belief
from rs_gym._support import Floats, Ints, kernel
from rs_gym._support.vectormath import log, normal_cdf

_ABOVE = 0.7  # alternatives expected above τ; ln 2 makes τ the median of the largest mean
_SAMPLES_PER_REPEAT = 8  # a turn in the queue is one sample longer for every so many already taken


def choose_finalists(belief: Belief, count: int) -> Ints:
    """The likeliest to lie above τ. A third go by their means alone, because a normal prior puts τ
    too high where the means have an upper bound."""
    priorities = _priorities(belief, cost_weight=0.0)
    np.put_along_axis(priorities, _top(belief.posterior_mean, -(-count // 3)), np.inf, axis=1)
    return _top(priorities, count)


def next_in_queue(belief: Belief, count: int) -> Ints:
    """Requests for the head of the queue. The well sampled take several, to keep the passes few."""
    head = _top(_priorities(belief, cost_weight=1.0), min(count, belief.n_alternatives))
    taken = np.take_along_axis(belief.counts, head, axis=1).astype(np.int64)
    repeats = 1 + taken // _SAMPLES_PER_REPEAT
    # A pass with several samples for each alternative goes deeper, and so to fewer of them.
    repeats *= math.ceil(min(count / belief.n_alternatives, 4))
    count = min(count, int(repeats.sum(axis=1).min()))
    return np.stack([np.repeat(h, r)[:count] for h, r in zip(head, repeats, strict=True)], axis=1)


def _top(values: Floats, count: int) -> Ints:
    """Each row's largest, in falling order."""
    top = np.argpartition(-values, count - 1, axis=1)[:, :count]
    return np.take_along_axis(top, np.argsort(-np.take_along_axis(values, top, axis=1)), axis=1)


def _priorities(belief: Belief, cost_weight: float) -> Floats:
    arrays = (belief.posterior_mean, belief.posterior_var, belief.noise_var)
    mean, var, noise = (np.array(array, order="C") for array in arrays)
    return _log_priorities(mean, var, noise, cost_weight)


@kernel
def _log_priorities(mean: Floats, var: Floats, noise: Floats, cost_weight: float) -> Floats:
    """Arrays are episodes x alternatives here, since N is the long side."""
    priorities = np.empty_like(mean)
    for e in range(len(mean)):
        m, sd = mean[e], np.sqrt(var[e])
        low, high = (m - 3 * sd).max(), (m + 6 * sd).max()
        inverse = 1 / sd
        for _ in range(12):
            threshold = (low + high) / 2
            for i in range(m.size):
                priorities[e, i] = normal_cdf((m[i] - threshold) * inverse[i])
            low, high = (threshold, high) if priorities[e].sum() > _ABOVE else (low, threshold)
        for i in range(m.size):
            z = max(low - m[i], 0.0) / sd[i]
            priorities[e, i] = cost_weight * log(var[e, i] / noise[e, i]) - z * z / 2 - log(1 + z)
    return priorities
