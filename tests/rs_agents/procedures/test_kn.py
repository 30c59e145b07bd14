import numpy as np
import pytest

from helpers import normal
from rs_agents import select_best
from rs_gym import make_scenario
from rs_gym._support.randomness import numbers_for_testing
from rs_train import evaluate

SLIPPAGE = make_scenario(true_means=[0, 0, 0, 0.5], n0=2, noise_var=None, budget=5000)


def samples_of_the_paper(outputs, delta=0.5, alpha=0.05, n0=10):
    eta = ((2 * alpha / (outputs.shape[1] - 1)) ** (-2 / (n0 - 1)) - 1) / 2
    left, r, total = list(range(outputs.shape[1])), n0, outputs[:n0].size

    def beaten(i, j):
        variance = np.var(outputs[:n0, i] - outputs[:n0, j], ddof=1)
        allowance = max(0, delta / (2 * r) * (2 * eta * (n0 - 1) * variance / delta**2 - r))
        return outputs[:r, i].mean() < outputs[:r, j].mean() - allowance

    while len(left := [i for i in left if not any(beaten(i, j) for j in left)]) > 1:
        r, total = r + 1, total + len(left)
    return total


def test_it_takes_the_samples_of_the_papers_procedure():
    hidden = SLIPPAGE.instances(np.zeros(20, np.uint64), np.array(numbers_for_testing(range(20))))
    requests = np.tile(np.arange(4)[:, None], (600, 20))
    outputs = SLIPPAGE.world.draw(hidden, requests).T.reshape(20, -1, 4)
    taken = evaluate("kn[delta=0.5]", SLIPPAGE, 20).samples
    assert taken.tolist() == list(map(samples_of_the_paper, outputs))


def test_its_guarantee_holds_and_a_budget_ends_it():
    assert evaluate("kn[delta=0.5,alpha=0.1]", SLIPPAGE, 2000).pcs > 0.9
    assert evaluate("kn[delta=0.01]", SLIPPAGE.with_budget(51), 50).mean_samples == 51


def test_it_ends_a_study_early():
    choice = select_best(normal, [0, 1, 3], 3000, agent="kn", delta=0.5, seed=0)
    assert (choice.best, choice.counts.sum() < 300) == (3, True)


def test_it_selects_only_one():
    with pytest.raises(ValueError, match="kn selects one alternative"):
        evaluate("kn", make_scenario(top=2))
