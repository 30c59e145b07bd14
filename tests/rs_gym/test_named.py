import numpy as np
import pytest

from rs_gym import make_scenario


@pytest.mark.parametrize(
    ("number", "n", "budget", "total"),
    [
        (1, 20, 2000, 8.1),
        (2, 20, 2000, 7.92),
        (3, 4, 2000, 1.79370539),
        (4, 6, 600, 2.42),
        (5, 15, 4000, 4.525),
        (6, 20, 6000, 7.64),
        (7, 30, 6000, 12.57),
    ],
)
def test_audiberts_instances(number, n, budget, total):
    scenario = make_scenario(f"audibert-{number}")
    problem, rates = scenario.problem, scenario.world.rates
    assert (problem.n_alternatives, problem.budget, problem.outcomes) == (n, budget, "bernoulli")
    assert (rates.max(), rates.sum()) == pytest.approx((0.5, total))


def test_an_instance_tells_agents_nothing_and_keeps_its_size():
    scenario = make_scenario("rising")
    assert (scenario.problem.prior_var, scenario.problem.noise_var) == (np.inf, None)
    best = scenario.instances(np.zeros(200, np.uint64), np.arange(200)).true_means.argmax(axis=1)
    assert len(set(best)) == 10
    assert make_scenario("audibert-1", outcomes="normal").problem.noise_var == 0.25
    with pytest.raises(ValueError, match="rising has 10 alternatives"):
        make_scenario("rising", n_alternatives=4)
