import numpy as np
from scipy import optimize

from formulas import assert_follows, below_share, with_leader


def daa(m, v, s, n, b):
    weights = np.delete(s, b) / np.delete(m[b] - m, b) ** 2
    total = with_leader(weights, s, b).sum() + n.sum() + 1

    def shares(level):
        return with_leader(weights * (level + 2 * np.log(weights.max() / weights)), s, b)

    if shares(0).sum() >= total:
        return below_share(shares(0), n)
    return below_share(shares(optimize.brentq(lambda x: shares(x).sum() - total, 0, 1e6)), n)


def test_it_is_its_formula():
    assert_follows("daa", daa)
