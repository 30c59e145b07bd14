import numpy as np

from formulas import assert_follows, below_share, with_leader


def ocba(m, v, s, n, b):
    return below_share(with_leader(np.delete(s, b) / np.delete(m[b] - m, b) ** 2, s, b), n)


def test_it_is_its_formula():
    assert_follows("ocba", ocba)
