"""The figures that an evaluation gives."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from rs_gym import Scenario
from rs_gym._support import Floats, checks
from rs_gym.goals import THE_BEST, Goal
from rs_train.evaluation import bounds

if TYPE_CHECKING:
    import pandas as pd


def standard_error(values: Floats) -> float:
    return float(values.std(ddof=1) / math.sqrt(values.size)) if values.size > 1 else math.nan


class CurvePoint(NamedTuple):
    budget: int
    pcs: float
    stderr: float


class CostPoint(NamedTuple):
    sample_cost: float
    mean_samples: float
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


def _first_reaching(target: float | None, curve: list[tuple[float, float]]) -> float | None:
    for (before, lower), (spent, pcs) in zip(curve[:1] + curve, curve, strict=False):
        if target is not None and pcs >= target:
            return spent - (spent - before) * ((pcs - target) / (pcs - lower) if pcs > lower else 0)
    return None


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
        samples: For each episode, those taken, warm-up included.
        cost_curve: Mean samples and PCS at each cost of a sample that was measured, dearest first.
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
    samples: Floats
    rounds: tuple[RoundReport, ...] = ()
    sample_cost: float | None = None
    cost_curve: tuple[CostPoint, ...] = ()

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
    def mean_samples(self) -> float:
        return float(self.samples.mean())

    @property
    def returns(self) -> Floats:
        """For each episode, its score less the cost of its samples."""
        return self.scores - self.sample_cost * self.samples if self.sample_cost else self.scores

    @property
    def mean_return(self) -> float:
        return float(self.returns.mean())

    @property
    def bonferroni_bound(self) -> float | None:
        """A lower bound on PCS: 1 less the sum over rounds of the chance of losing the best."""
        return max(1 - sum(round_.lost for round_ in self.rounds), 0.0) if self.rounds else None

    def budget_to_reach(self, pcs: float | None) -> float | None:
        """Where the curve first reaches `pcs`, by linear interpolation; None if it never does."""
        return _first_reaching(pcs, [(point.budget, point.pcs) for point in self.curve])

    def samples_to_reach(self, pcs: float | None) -> float | None:
        """The same for the mean samples, on the cost curve."""
        return _first_reaching(pcs, sorted((p.mean_samples, p.pcs) for p in self.cost_curve))

    def summary(self) -> dict[str, Any]:
        return {
            "agent": self.agent,
            "pcs": self.pcs,
            "stderr": self.stderr,
            "opportunity_cost": self.opportunity_cost,
            "opportunity_cost_stderr": self.opportunity_cost_stderr,
            "seconds_per_decision": self.seconds_per_decision,
            "mean_samples": self.mean_samples,
            "mean_return": self.mean_return,
        }

    def to_frame(self, rows: str = "agents") -> pd.DataFrame:
        """One row for the agent, or one for each of its `"episodes"`, `"budgets"` or `"costs"`."""
        from rs_train.evaluation.frames import as_frame

        return as_frame([self], [self.summary()], rows)

    def __repr__(self) -> str:
        return (
            f"Evaluation({self.agent}: PCS {self.pcs:.4f} ± {self.stderr:.4f}, opportunity cost "
            f"{self.opportunity_cost:.4g}, "
            + (f"{self.mean_samples:,.1f} samples, " if self.mean_samples != self.budget else "")
            + f"{self.scores.size:,} episodes)"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """Agents' results on the same episodes, by name or by position."""

    results: tuple[Evaluation, ...]
    scenario: Scenario
    seed: int
    scored_by_posterior: bool
    goal: Goal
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
        problem = self.scenario.problem
        if self.goal != THE_BEST or problem.outcomes != "normal" or problem.sample_cost is not None:
            return {}
        found = {"optimum": bounds.optimum(self.scenario), "ceiling": bounds.ceiling(self.scenario)}
        return {name: pcs for name, pcs in found.items() if pcs is not None}

    def difference(self, agent: str | int, baseline: str | int = 0) -> Difference:
        """The paired gain in PCS of `agent` over `baseline`; with a cost, in the return."""
        gains = self[agent].returns - self[baseline].returns
        return Difference(float(gains.mean()), standard_error(gains))
