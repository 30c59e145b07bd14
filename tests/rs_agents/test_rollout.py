import numpy as np
import pytest

from helpers import VARIANTS, random_beliefs, small, three
from rs_agents import Policy, make_agent
from rs_agents.exact.solution import Solution
from rs_agents.rollout import Rollout
from rs_gym import make_scenario
from rs_gym.episodes import Episodes
from rs_train import compare


@pytest.mark.parametrize("base", ["ea", "kg", "aoap"])
def test_rollout_q_values_converge_to_the_bases_exact_ones(base):
    scenario = three(0.5, [1, 2, 4], 1, 9)
    problem = scenario.problem
    belief = Episodes.begin(scenario, 0, range(6)).belief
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


@pytest.mark.parametrize("variant", VARIANTS)
def test_it_improves_on_equal_allocation_in_every_variant(variant):
    gain = compare(["ea", "rollout[runs=16]:ea"], small(**variant), 400).difference(1)
    assert gain.mean > 2 * gain.stderr
