import numpy as np
import pytest

from helpers import (
    AGENTS,
    DESIGNS,
    PROCEDURES,
    normal,
)
from rs_agents import Selector, make_agent, select_best
from rs_gym import SimulatorError, make_scenario


@pytest.mark.parametrize("agent", ["auto", "kg", *PROCEDURES])
def test_ask_and_tell_in_any_order(agent):
    selector, running, rng = (
        Selector(DESIGNS, 101, agent=agent, seed=0),
        [],
        np.random.default_rng(0),
    )
    while not selector.done:
        running += selector.ask(7 - len(running))
        request = running.pop(rng.integers(len(running)))
        selector.tell(request, normal(request.design, request.seed))
    assert (selector.spent, selector.ask(), selector.result().best) == (101, None, 1.5)
    with pytest.raises(ValueError, match="not a request from ask"):
        selector.tell(request, 1.0)


def test_a_refused_result_loses_no_other_and_can_be_told_again():
    selector = Selector(DESIGNS, 20)
    requests = selector.ask(4)
    with pytest.raises(SimulatorError):
        selector.tell(requests[:3], [1.0, None, 2.0])
    selector.tell(requests[1], 3.0)
    selector.cancel(requests[3])
    assert (selector.spent, selector.ask()) == (3, requests[3])


@pytest.mark.parametrize("spec", AGENTS)
def test_an_agent_built_for_ten_designs_selects_among_two_hundred(spec):
    agent = make_agent(spec, make_scenario("unequal").problem)
    choice = select_best(normal, range(200), 410, agent=agent, seed=0)
    assert (choice.counts.sum(), choice.index > 190) == (410, True)


def test_an_agent_that_is_tied_to_its_size_says_so():
    agent = make_agent("alpharank:paper", make_scenario("tight").problem)
    with pytest.raises(ValueError, match="200"):
        select_best(normal, range(200), 410, agent=agent, seed=0)
