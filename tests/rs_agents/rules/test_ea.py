from formulas import assert_follows


def ea(m, v, s, n, b):
    return -n


def test_it_is_its_formula():
    assert_follows("ea", ea)
