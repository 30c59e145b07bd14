import numpy as np
import pytest

from helpers import random_beliefs
from rs_agents.encoders.normalised import Normalised
from rs_agents.encoders.ratios import Ratios
from rs_agents.encoders.raw import Raw


@pytest.mark.parametrize("encoder", [Raw(), Ratios(), Normalised()])
def test_each_name_has_a_block_which_padding_only_lengthens(encoder):
    belief, blocks = random_beliefs(5, n=6), len(encoder.names)
    plain, padded = encoder.observations(belief), encoder.observations(belief, 8)
    assert (plain.shape, padded.shape) == ((5, encoder.size(6)), (5, encoder.size(8)))
    kept = padded[:, : 8 * blocks].reshape(5, blocks, 8)[..., :6]
    assert np.array_equal(kept.reshape(5, -1), plain[:, : 6 * blocks])


def test_features_are_found_by_name():
    belief = random_beliefs(5)
    features = dict(zip(Ratios.names, Ratios().features(belief), strict=True))
    assert np.array_equal(features["is_leader"].argmax(axis=0), belief.leaders()[0])
    assert pytest.approx(belief.posterior_var * belief.prior_precision) == features["prior_share"].T
    assert np.array_equal(Raw().observations(belief), belief.observations())
