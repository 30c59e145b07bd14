import numpy as np
import pytest

from rs_gym import Belief, Problem


def test_update_is_the_conjugate_formula():
    prior_mean, prior_var, noise = np.array([[1, -2, 0.5], [0.5, 2, np.inf], [1, 4, 9]])
    problem = Problem(
        n_alternatives=3,
        budget=30,
        n0=1,
        prior_mean=prior_mean,
        prior_var=prior_var,
        noise_var=noise,
    )
    belief, samples = Belief.from_problem(problem), np.random.default_rng(0).normal(size=(7, 3))
    belief.update(np.tile(np.arange(3), 7)[:, None], samples.reshape(-1, 1))
    var = 1 / (1 / prior_var + 7 / noise)
    assert belief.posterior_var[0] == pytest.approx(var)
    assert belief.posterior_mean[0] == pytest.approx(
        var * (prior_mean / prior_var + samples.sum(0) / noise)
    )
    assert belief.sample_var[0] == pytest.approx(samples.var(0, ddof=1))
    assert belief.remaining[0] == 9
