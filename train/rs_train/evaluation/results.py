"""The figures that an evaluation gives."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from rs_gym import Scenario
from rs_gym._support import Floats, checks
from rs_gym.goals import THE_BEST, Best
from rs_train.evaluation import bounds

if TYPE_CHECKING:
    import pandas as pd


def standard_error(values: Floats) -> float:
    return float(values.std(ddof=1) / math.sqrt(values.size)) if values.size > 1 else math.nan


class CurvePoint(NamedTuple):
    budget: int
    pcs: float
    stderr: float


class RoundReport(NamedTuple):
    """A round of elimination. `lost` is how often it lost the best, of the times it had it."""

    budget: int
    survivors: int
    lost: float


class Difference(NamedTuple):
    mean: float
    stderr: float


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """One agent's results.

    Attributes:
        scores: For each episode, 0 or 1, or the posterior probability of a correct selection.
        costs: For each episode, the distance from the selected mean to the best.
        shares: Each alternative's share of the samples, warm-up included, by the user's index.
        shares_by_rank: The same by true rank, the best first.
        seconds_per_decision: The agent's own time for each sample, in a batch.
        curve: PCS at each budget that was measured, in rising order.
        rounds: For a procedure that eliminates, a report on each round.
    """

    agent: str
    budget: int
    scores: Floats
    costs: Floats
    shares: Floats
    shares_by_rank: Floats
    seconds_per_decision: float
    curve: tuple[CurvePoint, ...]
    rounds: tuple[RoundReport, ...] = ()

    @property
    def pcs(self) -> float:
        return float(self.scores.mean())

    @property
    def stderr(self) -> float:
        return standard_error(self.scores)

    @property
    def opportunity_cost(self) -> float:
        return float(self.costs.mean())

    @property
    def opportunity_cost_stderr(self) -> float:
        return standard_error(self.costs)

    @property
    def bonferroni_bound(self) -> float | None:
        """A lower bound on PCS: 1 less the sum over rounds of the chance of losing the best."""
        return max(1 - sum(round_.lost for round_ in self.rounds), 0.0) if self.rounds else None

    def budget_to_reach(self, pcs: float | None) -> float | None:
        """Where the curve first reaches `pcs`, by linear interpolation; None if it never does."""
        if pcs is None:
            return None
        for before, point in zip(self.curve[:1] + self.curve, self.curve, strict=False):
            if point.pcs >= pcs:
                part = (point.pcs - pcs) / (point.pcs - before.pcs) if point is not before else 0
                return point.budget - part * (point.budget - before.budget)
        return None

    def summary(self) -> dict[str, Any]:
        return {
            "agent": self.agent,
            "pcs": self.pcs,
            "stderr": self.stderr,
            "opportunity_cost": self.opportunity_cost,
            "opportunity_cost_stderr": self.opportunity_cost_stderr,
            "seconds_per_decision": self.seconds_per_decision,
        }

    def to_frame(self, rows: str = "agents") -> "pd.DataFrame":
        """One row for the agent, or a row for each of its `"episodes"` or `"budgets"`."""
        from rs_train.evaluation.frames import as_frame

        return as_frame([self], [self.summary()], rows)

    def __repr__(self) -> str:
        return (
            f"Evaluation({self.agent}: PCS {self.pcs:.4f} ± {self.stderr:.4f}, opportunity cost "
            f"{self.opportunity_cost:.4g}, {self.scores.size:,} episodes)"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """Agents' results on the same episodes, by name or by position."""

    results: tuple[Evaluation, ...]
    scenario: Scenario
    seed: int
    scored_by_posterior: bool
    goal: Best
    target_pcs: float | None = None

    def __getitem__(self, agent: str | int) -> Evaluation:
        if not isinstance(agent, str):
            return self.results[agent]
        names = [result.agent for result in self.results]
        return self.results[names.index(checks.one_of("agent", agent, names))]

    def __iter__(self) -> Iterator[Evaluation]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    @cached_property
    def bounds(self) -> dict[str, float]:
        """The exact `"optimum"` where it can be solved, and the `"ceiling"` where it applies."""
        if self.goal != THE_BEST:
            return {}
        found = {"optimum": bounds.optimum(self.scenario), "ceiling": bounds.ceiling(self.scenario)}
        return {name: pcs for name, pcs in found.items() if pcs is not None}

    def difference(self, agent: str | int, baseline: str | int = 0) -> Difference:
        """The paired gain in PCS of `agent` over `baseline`."""
        gains = self[agent].scores - self[baseline].scores
        return Difference(float(gains.mean()), standard_error(gains))
