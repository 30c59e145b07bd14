import numpy as np

from formulas import assert_follows, f


def ei(m, v, s, n, b):
    return np.sqrt(v) * f((m - m[b]) / np.sqrt(v))


def test_it_is_its_formula():
    assert_follows("ei", ei)
