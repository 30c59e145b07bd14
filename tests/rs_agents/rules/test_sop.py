import numpy as np
from scipy import optimize

from formulas import assert_follows, below_share


def sop(m, v, s, n, b):
    gaps, noise = np.delete(m[b] - m, b) ** 2, np.delete(s, b)

    def shares(rate):  # the leader's is 1
        return noise / (gaps / rate - s[b])

    top = gaps.min() / s[b]
    rate = optimize.brentq(
        lambda r: np.sum(shares(r) ** 2 / noise) - 1 / s[b],
        top * 1e-9,
        top * (1 - 1e-9),
        xtol=1e-30,
    )
    return below_share(np.insert(shares(rate), b, 1), n)


def test_it_is_its_formula():
    assert_follows("sop", sop)
