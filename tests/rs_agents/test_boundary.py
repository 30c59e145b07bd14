import numpy as np
import pytest

from helpers import random_beliefs
from rs_agents.boundary import boundary


@pytest.mark.parametrize("top", [1, 2, 5])
@pytest.mark.parametrize("n_episodes", [1, 30])
def test_each_is_measured_against_its_nearest_on_the_other_side(top, n_episodes):
    belief = random_beliefs(n_episodes, top=top)
    near = boundary(belief)
    for e, (m, v) in enumerate(zip(belief.posterior_mean, belief.posterior_var, strict=True)):
        inside = m >= np.sort(m)[-top]
        z = np.where(inside != inside[:, None], abs(m - m[:, None]) / (v + v[:, None]) ** 0.5, 99)
        assert (near.inside[:, e] == inside).all()
        assert near.z[:, e] == pytest.approx(z.min(axis=1))
        assert (near.opposite_var[:, e] == v[z.argmin(axis=1)]).all()
        assert (near.last_in[e], near.first_out[e]) == (m[inside].min(), m[~inside].max())
