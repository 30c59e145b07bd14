import numpy as np
import pytest

from rs_gym import make_scenario
from rs_train import evaluate


def test_its_rounds_are_the_papers():
    n, budget = 6, 600
    each = np.ceil((budget - n) / (0.5 + sum(1 / i for i in range(2, n + 1))) / np.arange(n, 1, -1))
    result = evaluate("sr", make_scenario(true_means=100 * np.arange(n), budget=budget, n0=1), 4)
    assert result.shares_by_rank[::-1] * budget == pytest.approx([*each, each[-1]], abs=1.01)
    assert [round_.survivors for round_ in result.rounds] == [5, 4, 3, 2, 1]


@pytest.mark.parametrize(
    ("n", "n0", "budget", "top"), [(1, 1, 4, 1), (7, 3, 22, 3), (900, 0, 1500, 1)]
)
def test_it_spends_exactly_the_budget(n, n0, budget, top):
    result = evaluate("sr", make_scenario(n_alternatives=n, n0=n0, budget=budget, top=top), 3)
    assert (result.mean_samples, result.rounds[-1].survivors) == (budget, top)
