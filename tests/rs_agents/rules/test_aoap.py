import numpy as np

from formulas import assert_follows


def aoap(m, v, s, n, b):
    def value(i):
        after = np.where(np.arange(len(m)) == i, 1 / (1 / v + 1 / s), v)
        return np.delete((m[b] - m) ** 2 / (after[b] + after), b).min()

    return np.array([value(i) for i in range(len(m))])


def test_it_is_its_formula():
    assert_follows("aoap", aoap)
