import numpy as np

from helpers import slippage
from rs_gym import make_scenario
from rs_train import compare


def test_screen_needs_fewer_samples_than_dcr_and_halving():
    scenario = make_scenario("large", n_alternatives=2000, budget=3000)
    results = compare(["screen", "dcr:alpharank", "halving"], scenario, 100)
    for rival in (1, 2):
        gain = results.difference(0, rival)
        assert gain.mean > 3 * gain.stderr


def test_screen_is_no_worse_than_halving_where_a_normal_prior_is_wrong():
    scenario = slippage(128, 500, n0=2, prior_var=np.inf, noise_var=None)
    gain = compare(["halving", "screen"], scenario, 100).difference(1)
    assert gain.mean > -2 * gain.stderr
