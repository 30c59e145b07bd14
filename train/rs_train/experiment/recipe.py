"""What an experiment trains, and what it measures."""

from collections import Counter
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from rs_gym import make_scenario
from rs_gym.atomic import PathLike
from rs_train.evaluation.compare import MAX_EPISODES
from rs_train.sb3.recipe import SB3Recipe
from rs_train.settings import UserSettings, read_toml

OVERALL = "all"
YARDSTICKS = "ea", "kg"
_MOST_SEEDS = 1000

_Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=100)]  # it names a file


class Run(NamedTuple):
    scenario: str
    learner: str
    recipe: SB3Recipe


class ExperimentRecipe(UserSettings):
    """Each learner is trained on each scenario with each seed.

    Attributes:
        scenarios: Names, or a table of the arguments of `gym.make` under each name of your own.
        learners: SB3 algorithms, or a table of `SB3Recipe` settings under each name of your own.
        training: `SB3Recipe` settings for all learners. A learner's own replace them.
        seeds: A list, or a number of seeds from 0.
        baselines: Specs to measure beside the learners. EA and KG always are.
        episodes, test_seed: The test episodes, which are the same for every agent and seed.
    """

    format_version: Literal[1] = 1
    scenarios: dict[_Name, dict[str, Any]] = Field(min_length=1)
    learners: dict[_Name, dict[str, Any]] = Field(min_length=1)
    training: dict[str, Any] = Field(default_factory=dict)
    seeds: tuple[int, ...] = Field((0, 1, 2, 3, 4), min_length=1, max_length=_MOST_SEEDS)
    baselines: tuple[str, ...] = ("ocba",)
    episodes: int = Field(20_000, ge=2, le=MAX_EPISODES)
    test_seed: int = Field(0, ge=0, lt=2**63)

    @field_validator("scenarios", "learners", mode="before")
    @classmethod
    def _names_are_tables(cls, given: Any, field: Any) -> Any:
        names = [given] if isinstance(given, str) else given
        if not isinstance(names, list | tuple) or not all(isinstance(n, str) for n in names):
            return given
        return {n: {"scenario": n} if field.field_name == "scenarios" else {} for n in names}

    @field_validator("seeds", mode="before")
    @classmethod
    def _a_number_is_a_range(cls, seeds: Any) -> Any:
        return tuple(range(min(seeds, _MOST_SEEDS + 1))) if isinstance(seeds, int) else seeds

    @model_validator(mode="after")
    def _every_run_is_valid(self) -> Self:
        agents = [*self.learners, *self.all_baselines]
        for names in ([*self.scenarios, OVERALL], agents, self.seeds):
            # Some file systems ignore case.
            name, count = Counter(str(name).lower() for name in names).most_common(1)[0]
            if count > 1:
                raise ValueError(f"{name!r} is given twice, or is a name that the results use")
        for settings in (self.training, *self.learners.values()):
            if fixed := settings.keys() & {"scenario", "seed"}:
                raise ValueError(f"give {(name := fixed.pop())}s for the experiment, not a {name}")
        for arguments in self.scenarios.values():
            try:
                make_scenario(**arguments)
            except TypeError as error:  # an unknown argument
                raise ValueError(str(error)) from None
        self.runs()
        return self

    @property
    def all_baselines(self) -> list[str]:
        return list(dict.fromkeys([*YARDSTICKS, *self.baselines]))

    def runs(self) -> list[Run]:
        """Seed by seed, so that an experiment that is stopped early has tried everything."""
        return [
            Run(scenario, learner, self._recipe(scenario, learner, seed))
            for seed, scenario, learner in product(self.seeds, self.scenarios, self.learners)
        ]

    def _recipe(self, scenario: str, learner: str, seed: int) -> SB3Recipe:
        settings = self.training | self.learners[learner]
        settings.setdefault("algorithm", learner.lower())
        if "steps" in settings:
            settings.setdefault("minutes", None)
        try:
            return SB3Recipe(**settings, scenario=self.scenarios[scenario], seed=seed)
        except ValueError as error:
            raise ValueError(f"for the learner {learner!r}, {error}") from None


def read_experiment(path: PathLike) -> ExperimentRecipe:
    """The recipe in a TOML file."""
    return read_toml(path, ExperimentRecipe)
