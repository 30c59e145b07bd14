"""The one loop that plays a procedure on a batch of episodes, and scores it."""

import copy
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rs_agents.procedure import PolicyProcedure, Procedure, Round
from rs_gym import Belief, Scenario, posterior_pcs
from rs_gym._support.arrays import Floats, Ints
from rs_gym.envs.copies import warmed_up
from rs_gym.worlds.base import Instances


@dataclass(frozen=True)
class Job:
    """Consecutive episodes of one agent, to be scored at each of the rising `budgets`."""

    procedure: Procedure
    scenario: Scenario
    seed: int
    episodes: range
    budgets: tuple[int, ...]
    by_posterior: bool
    delta: float


class RoundTally(NamedTuple):
    """A round's budget and survivors in one episode, and the episodes in which a best survived."""

    budget: int
    survivors: int
    kept_best: int


@dataclass(frozen=True)
class Played:
    """A job's outcome at one budget.

    Attributes:
        counts, counts_by_rank: Samples summed over episodes, by the user's index and by true rank.
        seconds: Processor time spent in the agent.
    """

    scores: Floats
    costs: Floats
    counts: Floats
    counts_by_rank: Floats
    seconds: float
    rounds: list[RoundTally]


def play(job: Job) -> list[Played]:
    scenario, n_episodes = job.scenario.with_budget(job.budgets[-1]), len(job.episodes)
    procedure = copy.deepcopy(job.procedure)  # jobs run side by side, and agents may have memory
    procedure.delta = job.delta
    procedure.reset(n_episodes, np.random.default_rng([job.seed, job.episodes.start]))
    seeds = np.full(n_episodes, job.seed, np.uint64)
    instances, belief = warmed_up(scenario, seeds, np.array(job.episodes), procedure.tell)

    outcomes, left = [], scenario.problem.steps
    seconds, first, asks = 0.0, 0.0, 0
    one_at_a_time = isinstance(procedure, PolicyProcedure)
    for budget in job.budgets:
        while left > job.budgets[-1] - budget:
            started = time.thread_time()
            asked = procedure.ask(belief)
            seconds, asks = seconds + time.thread_time() - started, asks + 1
            first = first or seconds
            if not one_at_a_time:
                asked = procedure.checked_requests(asked, belief)
                if not (asked >= 0).any():
                    break
            samples = scenario.source.draw(instances, asked)
            belief.update(asked, samples)
            procedure.tell(asked, samples)
            left = left - 1 if one_at_a_time else int(belief.remaining.max())
        # A policy's first decision may have compiled a kernel, so it counts as an average one.
        spent = (seconds - first) * asks / (asks - 1) if one_at_a_time and asks > 1 else seconds
        selected = procedure.select(belief, instances.tie_breaks())
        outcomes.append(_score(job, instances, belief, selected, spent, procedure.rounds))
    return outcomes


def _score(
    job: Job,
    instances: Instances,
    belief: Belief,
    selected: Ints,
    seconds: float,
    rounds: Sequence[Round],
) -> Played:
    costs = instances.opportunity_cost(selected)
    if job.by_posterior:
        scores = posterior_pcs(belief, selected, job.delta)
    else:
        scores = (costs <= job.delta).astype(float)
    counts = np.bincount(instances.labels.ravel(), instances.taken.ravel()).astype(float)
    by_rank = np.take_along_axis(instances.taken, np.argsort(-instances.true_means), axis=1)
    good = instances.true_means >= instances.true_means.max(axis=1, keepdims=True) - job.delta
    survival = [
        RoundTally(budget, kept.shape[1], int(np.take_along_axis(good, kept, 1).any(1).sum()))
        for budget, kept in rounds
    ]
    return Played(scores, costs, counts, by_rank.sum(axis=0), seconds, survival)
