import numpy as np
import pytest
from scipy import integrate, stats

from rs_gym import Belief, posterior_pcs


@pytest.mark.parametrize(("n", "spread"), [(2, 1), (10, 0.3), (10, 4), (200, 1)])
def test_posterior_pcs_matches_adaptive_quadrature(n, spread):
    rng = np.random.default_rng(n)
    sd = np.exp(spread * rng.standard_normal((4, n)))
    belief = Belief.from_statistics(
        counts=np.ones((4, n)),
        remaining=0,
        sample_mean=rng.standard_normal((4, n)),
        prior_var=np.inf,
        noise_var=sd**2,
    )

    def exact(mean, sd):
        rivals, b = np.arange(n) != mean.argmax(), mean.argmax()

        def density(z):
            below = stats.norm.cdf(mean[b] + z * sd[b], mean[rivals], sd[rivals])
            return stats.norm.pdf(z) * below.prod()

        kinks = np.sort((mean[rivals] - mean[b]) / sd[b])[-3:].clip(-7, 7)
        return integrate.quad(density, -8, 8, points=kinks, limit=200, epsabs=1e-6)[0]

    expected = [exact(*row) for row in zip(belief.posterior_mean, sd, strict=True)]
    assert posterior_pcs(belief) == pytest.approx(expected, abs=3e-4)
