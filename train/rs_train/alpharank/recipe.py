"""A recipe: all the settings of one training run, as a TOML file."""

import math
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from rs_gym import make_scenario
from rs_gym.atomic import PathLike
from rs_gym.family import Family
from rs_train.settings import Settings, UserSettings, read_toml

_USUAL_SIZE = 10  # alternatives


class _Stage(Settings):
    """Rounds of one method. It ends early after `patience` rounds with no better held-out PCS."""

    rounds: int = Field(1, ge=1, le=10_000)
    patience: int | None = Field(None, ge=1)


class RolloutStage(_Stage):
    """Fit the network to a rollout's Q values. `base` is an agent spec, or `"network"`."""

    method: Literal["rollout"]
    base: str = "network"
    runs: int = Field(32, ge=2, le=10_000, multiple_of=2)
    horizon: int = Field(1, ge=0, le=1000)
    states: int = Field(50_000, ge=1, le=10_000_000)
    exploration: float = Field(0.1, ge=0, le=1)
    epochs: int = Field(4, ge=1, le=10_000)
    learning_rate: float = Field(3e-3, gt=0, le=1)
    l2: float = Field(1e-5, ge=0, le=1)
    dropout: float = Field(0.0, ge=0, lt=1)


class PathwiseStage(_Stage):
    """Follow the gradient of PCS. Over the stage, the learning rate falls to `falls_to` of it."""

    method: Literal["pathwise"]
    steps: int = Field(200, ge=1, le=1_000_000)
    problems_per_step: int = Field(6, ge=1, le=1000)
    decisions: int = Field(32, ge=2, le=500)
    falls_to: float = Field(0.0, ge=0, le=1)
    tracking: float = Field(0.0, ge=0, le=10)
    learning_rate: float = Field(1e-2, gt=0, le=1)


class ValueStage(_Stage):
    """Fit the value output to the PCS that the network ends with. Actions do not change."""

    method: Literal["value"]
    states: int = Field(200_000, ge=1, le=10_000_000)
    epochs: int = Field(6, ge=1, le=10_000)
    learning_rate: float = Field(3e-3, gt=0, le=1)


class StopStage(_Stage):
    """Fit the learned stop, on the problems that have a cost. Nothing else changes."""

    method: Literal["stop"]
    states: int = Field(1_000_000, ge=1, le=20_000_000)
    epochs: int = Field(6, ge=1, le=10_000)
    learning_rate: float = Field(3e-3, gt=0, le=1)


Stage = Annotated[
    RolloutStage | PathwiseStage | StopStage | ValueStage, Field(discriminator="method")
]


class Recipe(UserSettings):
    """See docs/training.md for each setting."""

    format_version: Literal[1] = 1
    network: Literal["shared", "paper"] = "shared"
    width: int = Field(32, ge=2, le=1024)
    seed: int = Field(0, ge=0, lt=2**63)
    start_from: str | None = None
    second_set: bool = False
    scenarios: tuple[dict[str, Any], ...] = ()
    family: Family | None = None
    family_share: float = Field(0.5, ge=0, le=1)
    held_out_episodes: int = Field(20_000, ge=2, le=10_000_000)
    stages: tuple[Stage, ...] = Field(min_length=1)

    @field_validator("scenarios", mode="before")
    @classmethod
    def _names_are_arguments(cls, scenarios: Any) -> Any:
        if not isinstance(scenarios, list | tuple):
            return scenarios
        return [{"scenario": s} if isinstance(s, str) else s for s in scenarios]


def make_recipe(settings: dict[str, Any]) -> Recipe:
    return Recipe(**settings)


def read_recipe(path: PathLike) -> Recipe:
    return read_toml(path, Recipe)


def scenario_recipe(
    arguments: dict[str, Any], network: str = "shared", start_from: str | None = None
) -> Recipe:
    """A few minutes of training for the one scenario that `make_scenario(**arguments)` gives."""
    # A step's cost grows with N, and so does what it teaches, so a larger problem takes fewer.
    problem = make_scenario(**arguments).problem
    size = max(problem.n_alternatives / _USUAL_SIZE, 1)

    def states(usual: int) -> dict[str, int]:
        return {"states": math.ceil(usual / size)}

    steps = math.ceil(200 / max(size / 16, 1))  # up to 160 alternatives, a batch has fewer episodes
    pathwise = {"method": "pathwise", "rounds": 6, "steps": steps}
    value = {"method": "value", **states(200_000)}
    stages: list[dict[str, Any]]
    if network == "paper":
        fit = {"method": "rollout", **states(400_000), "epochs": 10, "dropout": 0.02}
        stages = [{**fit, "base": "ea", "runs": 64}, {**fit, "rounds": 4, "patience": 1}]
    elif start_from is None:
        stages = [
            {"method": "rollout", "base": "ea", **states(50_000)},
            {"method": "rollout", "rounds": 2, "patience": 1, **states(30_000)},
            pathwise,
            value,
        ]
    else:
        stages = [{**pathwise, "learning_rate": 2e-3}, value]
    if problem.sample_cost and network != "paper":
        stages.insert(-1, {"method": "stop", **states(1_000_000)})
    settings = {"network": network, "start_from": start_from, "scenarios": [arguments]}
    return make_recipe({**settings, "stages": stages})
