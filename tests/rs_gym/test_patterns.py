import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rs_gym.family import Family
from rs_gym.patterns import draw_means


@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 20))
def test_the_top_leads_the_rest_by_1(seed, top, others):
    means = draw_means(top + others, top, np.random.default_rng(seed))
    assert (np.diff(means) <= 0).all()
    assert (means[top - 1], means[top]) == (0, -1)


def test_a_family_draws_every_combination():
    family, rng = (
        Family(bernoulli=0.5, fixed_means=0.5, top_m=0.5, stopping=0.5),
        np.random.default_rng(0),
    )
    drawn = (family.draw(rng) for _ in range(300))
    kinds = {(type(s.world), s.problem.top > 1, s.problem.sample_cost is None) for s in drawn}
    assert len(kinds) == 16
