import pytest

from rs_train import evaluate


def test_all_get_equal_shares_and_the_seed_fixes_them():
    first, again = (evaluate("random", "tight", 2000) for _ in range(2))
    assert first.shares == pytest.approx([0.1] * 10, abs=0.004)
    assert (first.scores == again.scores).all()
