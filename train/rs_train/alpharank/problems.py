"""The problems that a recipe trains on."""

import numpy as np

from rs_gym import Scenario, make_scenario
from rs_gym.worlds.normal import DrawnMeans
from rs_train.alpharank.recipe import Recipe, RolloutStage

MAX_ALTERNATIVES = 1000
MAX_RECORDED = 50_000_000  # states x alternatives in a rollout stage, at about 200 bytes each


class Problems:
    """Its scenarios and its family. What cannot be trained on is refused here."""

    def __init__(self, recipe: Recipe):
        self.scenarios = [make_scenario(**arguments) for arguments in recipe.scenarios]
        self.family = recipe.family
        self.family_share = recipe.family_share if self.scenarios else 1.0
        if not self.scenarios and self.family is None:
            raise ValueError("a recipe needs scenarios, or a [family] table")
        for scenario in self.scenarios:
            problem = scenario.problem
            if not isinstance(scenario.world, DrawnMeans):
                raise ValueError(
                    f"AlphaRank trains on means drawn from a prior, and not on {scenario.name}: "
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
        most = int(MAX_RECORDED / self._mean_size())
        if any(isinstance(stage, RolloutStage) and stage.states > most for stage in recipe.stages):
            raise ValueError(f"states may be at most {most:,} on problems of this size")

    def _mean_size(self) -> float:
        rng = np.random.default_rng(0)
        return float(np.mean([self.draw(rng).problem.n_alternatives for _ in range(100)]))

    def draw(self, rng: np.random.Generator) -> Scenario:
        if self.family is not None and rng.random() < self.family_share:
            return self.family.draw(rng)
        return self.scenarios[rng.integers(len(self.scenarios))]
