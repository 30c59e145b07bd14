from helpers import (
    normal,
)
from rs_agents import Selector, select_best
from rs_agents.procedures.halving import Halving


def test_results_are_taken_in_once_for_each_plan_and_not_for_each_run():
    sizes = []

    class Counting(Halving):
        def tell(self, alternatives, samples, replications=None):
            sizes.append(len(samples))

    select_best(normal, range(64), 1000, agent=Counting(Selector(range(64), 1000).problem))
    assert (sum(sizes), len(sizes)) == (1000, 1 + 6)  # the warm-up, and the rounds
