"""The problems that a recipe trains on."""

from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from rs_agents.encoders.context import is_general
from rs_gym import Belief, Scenario, make_scenario
from rs_gym.worlds.replications import Replications
from rs_gym.worlds.simulator import Simulator
from rs_train.alpharank.recipe import Recipe, RolloutStage, StopStage

_MOST_TRIES = 10_000
MAX_ALTERNATIVES = 1000
MAX_RECORDED = 50_000_000  # states x alternatives in a rollout stage, at about 200 bytes each


class Problems:
    """Its scenarios and its family. What cannot be trained on is refused here."""

    def __init__(self, recipe: Recipe):
        self.scenarios = [make_scenario(**arguments) for arguments in recipe.scenarios]
        self.family, self._only_general = recipe.family, recipe.second_set
        self.family_share = recipe.family_share if self.scenarios else 1.0
        if not self.scenarios and self.family is None:
            raise ValueError("a recipe needs scenarios, or a [family] table")
        for scenario in self.scenarios:
            problem = scenario.problem
            if isinstance(scenario.world, Replications | Simulator):
                raise ValueError(
                    f"AlphaRank trains on drawn or fixed means, and not on {scenario.name}: "
                    "describe the problem with prior_var and noise_var"
                )
            if problem.steps < 1 or problem.n_alternatives < 2:
                raise ValueError("training needs two alternatives, and a step after the warm-up")
        sizes = [scenario.problem.n_alternatives for scenario in self.scenarios]
        largest = max([*sizes, *(self.family.n_alternatives if self.family else ())])
        if largest > MAX_ALTERNATIVES:
            raise ValueError(
                f"AlphaRank trains on up to {MAX_ALTERNATIVES:,} alternatives, got {largest:,}. "
                "Train on one group's, such as 10 or 100, and use dcr:alpharank:FILE"
            )
        if any(isinstance(stage, StopStage) for stage in recipe.stages):
            self.with_costs()
        most = int(MAX_RECORDED / self._mean_size())
        if any(isinstance(stage, RolloutStage) and stage.states > most for stage in recipe.stages):
            raise ValueError(f"states may be at most {most:,} on problems of this size")

    def with_costs(self) -> Self:
        """Those in which there is a stop to learn."""
        costly = copy(self)
        costly.scenarios = [s for s in self.scenarios if s.problem.sample_cost]
        if self.family is not None and not self.family.sample_cost:
            costly.family = replace(self.family, stopping=1.0) if self.family.stopping else None
        if not costly.scenarios:
            if costly.family is None:
                raise ValueError("a stop stage needs a problem with a sample_cost above 0")
            costly.family_share = 1.0
        return costly

    def _mean_size(self) -> float:
        rng = np.random.default_rng(0)
        return float(np.mean([self.draw(rng).problem.n_alternatives for _ in range(100)]))

    def draw(self, rng: np.random.Generator) -> Scenario:
        if self.family is not None and rng.random() < self.family_share:
            for _ in range(_MOST_TRIES):
                scenario = self.family.draw(rng)
                if not self._only_general or is_general(Belief.from_problem(scenario.problem))[0]:
                    return scenario
            raise ValueError("second_set needs a family that has more than the plain problem")
        return self.scenarios[rng.integers(len(self.scenarios))]
