import numpy as np

from helpers import make


def test_a_tables_designs_share_rows():
    env = make(replications=np.arange(50.0)[:, None] + [0, 0.5], budget=9)
    means = env.reset(seed=0)[0][:2]
    assert abs(means[0] - means[1]) == 0.5
