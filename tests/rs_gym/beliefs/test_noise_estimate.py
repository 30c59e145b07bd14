import numpy as np
import pytest

from rs_gym import Belief


def test_unknown_noise_is_shrunk_toward_the_pooled_variance():
    belief = Belief.from_statistics(
        counts=[[5, 5]], remaining=1, sample_var=[0, 4], prior_var=np.inf, noise_var=None
    )
    assert belief.noise_var[0] == pytest.approx([20 / 14, 36 / 14])


def test_a_wild_design_does_not_swamp_a_quiet_ones_noise():
    belief = Belief.from_statistics(
        counts=[[50, 50]], remaining=1, sample_var=[1, 1e6], prior_var=np.inf, noise_var=None
    )
    assert 1 < belief.noise_var[0, 0] < 2
