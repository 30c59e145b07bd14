"""Fixed episodes that training never sees, with KG's scores on them as a yardstick."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np

from rs_agents import Policy, make_agent
from rs_gym import Problem, Scenario
from rs_gym.family import Family
from rs_train.evaluation.compare import evaluate
from rs_train.evaluation.results import standard_error

_CELLS = 2000  # alternatives x steps; a larger problem gets fewer episodes, in proportion
_FROM_FAMILY = 12
_MOST_STEPS = 1000


class HeldOut:
    def __init__(
        self,
        scenarios: Sequence[Scenario],
        family: Family | None,
        episodes_each: int,
        seed: int,
        executor: Executor,
    ):
        rng = np.random.default_rng([seed, 0, 1])
        self._seed, self._executor = int(rng.integers(2**63)), executor
        drawn: list[Scenario] = []
        while family is not None and len(drawn) < _FROM_FAMILY:
            scenario = family.draw(rng)
            most = scenario.problem.warm_up + _MOST_STEPS
            drawn.append(scenario.with_budget(min(scenario.problem.budget, most)))

        def episodes(scenario: Scenario, share: float) -> int:
            cells = scenario.problem.n_alternatives * scenario.problem.steps
            return max(round(episodes_each * share * min(_CELLS / cells, 1)), 2)

        self._cases = [(scenario, episodes(scenario, 1)) for scenario in scenarios]
        self._cases += [(scenario, episodes(scenario, 1 / 4)) for scenario in drawn]
        self._kg = self._scores(lambda problem: make_agent("kg", problem))

    def _scores(self, agent: Callable[[Problem], Policy]) -> np.ndarray:
        results = (
            evaluate(agent(scenario.problem), scenario, n, self._seed, executor=self._executor)
            for scenario, n in self._cases
        )
        return np.concatenate([result.returns for result in results])

    def measure(self, agent: Callable[[Problem], Policy]) -> dict[str, Any]:
        """The PCS of the policy that `agent` builds for each problem, and its gain over KG.
        Both are less the cost of the samples, if they have one."""
        scores = self._scores(agent)
        gains = scores - self._kg
        return {
            "pcs": float(scores.mean()),
            "gain": float(gains.mean()),
            "stderr": standard_error(gains),
        }
