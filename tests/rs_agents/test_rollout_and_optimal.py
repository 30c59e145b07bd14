import numpy as np
import pytest

from helpers import RULES, random_beliefs
from rs_agents import Policy, make_agent
from rs_agents.exact.solution import Solution
from rs_agents.rollout import Rollout
from rs_gym import make_scenario
from rs_gym.episodes import warmed_up
from rs_train import compare
from rs_train.bounds import ceiling


def three(prior_var, noise_var, n0, budget):
    return make_scenario(
        n_alternatives=3, prior_var=prior_var, noise_var=noise_var, n0=n0, budget=budget
    )


@pytest.mark.parametrize(
    ("settings", "reference"),
    [
        ((1, 1, 1, 20), 0.844),
        ((0.1, 1, 1, 30), 0.663),
        ((0.001, 1, 5, 60), 0.389),
        ((0.25, [1, 4, 9], 1, 30), 0.634),
    ],
)
def test_the_optimum_matches_the_reference_and_no_agent_exceeds_it(settings, reference):
    results = compare(["optimal", *RULES, "alpharank"], three(*settings), 20_000)
    optimum = results.bounds["optimum"]
    assert optimum == pytest.approx(reference, abs=0.001)
    assert results[0].pcs == pytest.approx(optimum, abs=3.5 * results[0].stderr)
    for result in results:
        gain = results.difference(result.agent, "optimal")
        assert gain.mean <= 3.5 * gain.stderr
    assert "below optimum" in results.table()


def test_two_alike_alternatives_have_a_closed_form():
    scenario = make_scenario(n_alternatives=2, n0=1, budget=20)
    exact = 0.5 + np.arctan(10**0.5) / np.pi  # of equal allocation, which is optimal here
    assert make_agent("optimal", scenario.problem).pcs == pytest.approx(exact, abs=3e-4)
    assert exact < ceiling(scenario)


@pytest.mark.parametrize(("name", "pcs"), [("high", 0.913), ("medium", 0.794), ("wide", 0.850)])
def test_the_ceiling(name, pcs):
    assert ceiling(make_scenario(name)) == pytest.approx(pcs, abs=0.001)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "needs 2 or 3 alternatives"),
        ({"n_alternatives": 3, "noise_var": None}, "known noise"),
        ({"n_alternatives": 3, "budget": 10**6}, "fits in 1 GiB up to"),
    ],
)
def test_optimal_refuses_what_does_not_fit(arguments, message):
    with pytest.raises(ValueError, match=message):
        make_agent("optimal", make_scenario(**arguments).problem)


@pytest.mark.parametrize("base", ["ea", "kg", "aoap"])
def test_rollout_q_values_converge_to_the_bases_exact_ones(base):
    scenario = three(0.5, [1, 2, 4], 1, 9)
    problem = scenario.problem
    belief = warmed_up(scenario, np.zeros(6, np.uint64), np.arange(6))[1]
    exact = Solution(problem, make_agent(base, problem)).q_values(belief)

    def error(runs):
        rollout = make_agent(f"rollout:{base}", problem, runs=runs, horizon=None, adaptive=False)
        return np.abs(rollout.decide(belief).q_values - exact).max()

    assert error(40_000) < min(0.003, error(20) / 4)


@pytest.mark.parametrize(("base", "gain"), [("ea", 0.08), ("aoap", 0.02), ("kg", -0.002)])
def test_the_default_rollout_improves_on_its_base(base, gain):
    measured = compare([base, f"rollout:{base}"], "tight", 1500).difference(1)
    assert measured.mean > gain - 2.5 * measured.stderr


def test_a_base_with_memory_is_forked_and_left_as_it_was():
    class RoundRobin(Policy):
        def reset(self, n_episodes, rng):
            self.turns = np.arange(n_episodes)

        def fork(self, episodes):
            forked = RoundRobin(self.problem)
            forked.turns = self.turns[episodes]
            return forked

        def act(self, belief):
            self.turns = self.turns + 1
            return self.turns % belief.n_alternatives

    base = RoundRobin(make_scenario().problem)
    rollout = Rollout(base.problem, base, horizon=3)
    rollout.reset(4, None)
    decision = rollout.decide(random_beliefs(4, mask=np.arange(6) < 5))
    assert base.turns.tolist() == decision.base_actions.tolist() == [1, 2, 3, 4]
    assert np.isnan(decision.q_values).tolist() == [[False] * 5 + [True]] * 4
