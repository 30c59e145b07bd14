import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rs_gym.beliefs.separation import beta_separation, normal_separation


def on_a_fine_grid(posteriors, selected, delta):
    points = posteriors.ppf(np.linspace(1e-7, 1 - 1e-7, 100)).ravel()
    points = np.sort(np.append(points, points - delta))
    rivals_below = np.delete(posteriors.cdf(points + delta), selected, axis=0).prod(axis=0)
    return -np.trapezoid(rivals_below, posteriors.sf(points)[selected].prod(axis=0))


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([0, 0.03]))
def test_it_is_accurate_where_some_are_far_more_certain(seed, is_beta, delta):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 9)
    counts = np.rint(10 ** rng.uniform(0, rng.uniform(1, 5), (n, 1)))
    if is_beta:
        successes, prior = rng.binomial(counts.astype(int), rng.random() ** 2), rng.choice([0.5, 1])
        parameters = successes + prior, counts - successes + prior
        posteriors, separation = stats.beta(*parameters), beta_separation
    else:
        parameters = rng.normal(0, counts**-0.5), 1 / counts
        posteriors, separation = stats.norm(parameters[0], counts**-0.5), normal_separation
    selected = np.argsort(-posteriors.mean()[:, 0])[: rng.integers(1, n)]
    found = separation(*parameters, np.ones((n, 1), bool), selected[None], delta)
    assert found[0] == pytest.approx(on_a_fine_grid(posteriors, selected, delta), abs=5e-4)


def test_padding_is_no_rival():
    mean, mask = np.array([[1.0], [0.0], [9.0]]), np.array([[True], [True], [False]])
    chance = normal_separation(mean, np.full((3, 1), 0.5), mask, np.array([[0]]), 0.0)
    assert chance == pytest.approx(stats.norm.cdf(1), abs=1e-5)
