"""What the stages of a training run share."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from rs_agents.alpharank.weights import Model
from rs_agents.output import progress_bar
from rs_gym import Scenario
from rs_gym._support import Floats
from rs_gym.episodes import Episodes
from rs_train.alpharank.problems import Problems
from rs_train.workers import map_in_order

_CELLS_PER_JOB = 640


@dataclass(frozen=True)
class Batch:
    """Episodes of one scenario, for a worker to play."""

    model: Model
    scenario: Scenario
    n_episodes: int
    seed: int

    def begin(self) -> Episodes:
        return Episodes.begin(self.scenario, self.seed, range(self.n_episodes))


@dataclass(frozen=True)
class Round:
    """One round of a stage.

    Attributes:
        optimizer_state: Arrays that a stage keeps between its rounds. They are checkpointed.
    """

    index: int
    problems: Problems
    rng: np.random.Generator
    executor: Executor
    device: str
    progress: bool
    optimizer_state: dict[str, Any]

    def track(self, items: Iterable[Any], total: int, label: str) -> Iterable[Any]:
        return progress_bar(self.progress, items, total, label, leave=False)

    def draw_batch(self, model: Model) -> Batch:
        scenario = self.problems.draw(self.rng)
        n_episodes = max(_CELLS_PER_JOB // scenario.problem.n_alternatives, 4)
        return Batch(model, scenario, n_episodes, int(self.rng.integers(2**63)))

    def collect(
        self, record: Callable[[Batch], Any], model: Model, n_states: int, most_per_episode: int
    ) -> list[Any]:
        """What `record` returns, for batches that hold `n_states` states in all."""
        batches = []
        while n_states > 0:
            batches.append(batch := self.draw_batch(model))
            n_states -= batch.n_episodes * min(batch.scenario.problem.steps, most_per_episode)
        results = map_in_order(self.executor, record, batches)
        return list(self.track(results, len(batches), "playing"))

    def descend(
        self, optimizer: torch.optim.Optimizer, losses: Iterable[torch.Tensor], n_steps: int
    ) -> None:
        """One step on each loss, at a learning rate that falls to 0."""
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, n_steps)
        for loss in self.track(losses, n_steps, "fitting"):
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()

    def shuffled(self, items: list[Any], epochs: int) -> Iterator[Any]:
        for _ in range(epochs):
            yield from (items[index] for index in self.rng.permutation(len(items)))


def as_parameters(model: Model, device: str) -> dict[str, torch.Tensor]:
    return {k: torch.tensor(w, device=device, requires_grad=True) for k, w in model.weights.items()}


def as_model(model: Model, parameters: dict[str, torch.Tensor]) -> Model:
    weights: dict[str, Floats] = {k: p.detach().cpu().numpy().copy() for k, p in parameters.items()}
    return Model(model.network, weights)
