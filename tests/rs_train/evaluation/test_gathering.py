import tracemalloc
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import numpy as np
import pytest

from rs_gym import make_scenario
from rs_train import compare, evaluate


class Immediate(Executor):
    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


def test_workers_and_company_do_not_change_a_result():
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(3) as three:
        alone = evaluate("ttts", "tight", 4500, seed=2, executor=one)
        among = compare(["kg", "ttts", "kg"], "tight", 4500, seed=2, executor=three)
    assert np.array_equal(alone.scores, among["ttts"].scores)
    assert among.difference("kg (2)", "kg") == (0, 0)
    assert not np.array_equal(alone.scores, evaluate("ttts", "tight", 4500, seed=3).scores)


@pytest.mark.parametrize("agent", ["ea", "halving"])
def test_memory_grows_only_by_the_scores(agent):
    def peak(episodes):
        tracemalloc.start()
        evaluate(agent, "tight", episodes, executor=Immediate())
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(4000)  # compiles
    assert peak(64_000) - peak(4000) < 60_000 * 20  # a score and a cost take 16 bytes


def test_shares_use_the_users_labels():
    result = evaluate("ocba", make_scenario(true_means=[0, 9, 1], minimize=True), 100)
    assert result.shares.argmin() == 1
    assert result.shares_by_rank == pytest.approx(result.shares[[0, 2, 1]])
