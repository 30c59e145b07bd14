import numpy as np
import pytest

from helpers import slippage
from rs_train import evaluate


@pytest.mark.parametrize(
    ("n", "phi", "published"), [(10, 3, 0.774), (10, 2, 0.879), (100, 3, 0.761), (100, 2, 0.871)]
)
def test_fbkt_reproduces_its_published_table(n, phi, published):
    scenario = slippage(n, 1500, n0=0, prior_var=1e6)
    result = evaluate(f"fbkt[phi={phi},published=true]", scenario, 600)
    their_error = (published * (1 - published) / 1000) ** 0.5
    assert result.pcs == pytest.approx(published, abs=3 * np.hypot(result.stderr, their_error))
