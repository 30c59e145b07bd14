"""The state of a training run between rounds, in one file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from rs_agents.alpharank.network import Network
from rs_agents.alpharank.shared import with_context_rows
from rs_agents.alpharank.weights import Model, load_arrays, save_arrays
from rs_train.alpharank.recipe import Recipe
from rs_train.resuming import as_stored, check_same_recipe

_FORMAT, _VERSION = "rs-gym alpharank checkpoint", 2


@dataclass
class Checkpoint:
    """Where a run stands.

    Attributes:
        stage, round: The next round to run.
        history: One entry for each finished round, and one for the start.
    """

    recipe: dict[str, Any]
    latest: Model
    best: Model
    optimizer_state: dict[str, Any] = field(default_factory=dict)
    stage: int = 0
    round: int = 0
    history: list[dict[str, Any]] = field(default_factory=list)

    def save(self, path: Path) -> None:
        groups = {
            "latest": self.latest.weights,
            "best": self.best.weights,
            "optimizer": self.optimizer_state,
        }
        arrays = {f"{group}/{k}": a for group, named in groups.items() for k, a in named.items()}
        header = {name: getattr(self, name) for name in ("recipe", "stage", "round", "history")}
        save_arrays(path, _FORMAT, _VERSION, arrays, header)

    @classmethod
    def load(cls, path: Path, recipe: dict[str, Any], network: Network) -> Self:
        arrays, header = load_arrays(path, _FORMAT, _VERSION)
        # Settings that were added since it was written take their defaults.
        header["recipe"] = as_stored(Recipe(**header["recipe"]).model_dump())
        check_same_recipe(path, header["recipe"], recipe)

        def group(name: str) -> dict[str, Any]:
            return {k.split("/")[1]: a for k, a in arrays.items() if k.startswith(f"{name}/")}

        latest, best, optimizer = map(group, ("latest", "best", "optimizer"))
        if header.pop("version") == 1:
            latest, best = network.from_version_1(latest), network.from_version_1(best)
            optimizer = {k: with_context_rows(k.split(".")[0], a) for k, a in optimizer.items()}
        return cls(
            latest=Model(network, latest),
            best=Model(network, best),
            optimizer_state=optimizer,
            **header,
        )
