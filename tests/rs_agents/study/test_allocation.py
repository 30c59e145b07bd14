import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rs_agents.study.allocation import top_up


@given(st.integers(0, 2**32), st.integers(1, 30), st.integers(1, 100))
def test_each_run_goes_to_the_design_furthest_below_its_share(seed, n, size):
    rng = np.random.default_rng(seed)
    counts, shares = rng.integers(101, 200, (2, n)).astype(float), rng.uniform(0.5, 1, (2, n))
    for request in top_up(counts, shares, size):
        assert request.tolist() == ((counts + 0.5) / shares).argmin(axis=1).tolist()
        counts[[0, 1], request] += 1


def test_no_count_more_than_doubles_before_all_have():
    requests = top_up(np.array([[2.0, 3.0, 4.0]]), np.array([[1, 1e-6, 1e-9]]), 9)
    assert np.bincount(requests[:, 0]).tolist() == [2, 3, 4]
