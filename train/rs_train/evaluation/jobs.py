"""The one loop that plays a procedure on a batch of episodes, and scores it."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rs_agents.procedure import PolicyProcedure, Procedure
from rs_gym import Scenario
from rs_gym._support import Floats, randomness
from rs_gym.episodes import Episodes
from rs_gym.goals import Goal
from rs_gym.stopping import Budget


@dataclass(frozen=True)
class Job:
    """Consecutive episodes of one agent, to be scored at each of the rising `budgets`."""

    procedure: Procedure
    scenario: Scenario
    seed: int
    episodes: range
    budgets: tuple[int, ...]
    by_posterior: bool
    goal: Goal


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
    samples: Floats
    counts: Floats
    counts_by_rank: Floats
    seconds: float
    rounds: list[RoundTally]


def play(job: Job) -> list[Played]:
    scenario = job.scenario.with_budget(job.budgets[-1])
    procedure = job.procedure.started(
        len(job.episodes), job.goal, np.random.default_rng([job.seed, job.episodes.start])
    )
    prior = procedure.prior(scenario.problem, len(job.episodes))
    numbers = randomness.numbers_for_testing(job.episodes)
    episodes = Episodes.begin(scenario, job.seed, numbers, job.goal, procedure.tell, prior)
    belief, outcomes = episodes.belief, []
    seconds, first, asks = 0.0, 0.0, 0
    one_at_a_time = isinstance(procedure, PolicyProcedure)
    for budget in job.budgets:
        stopping = Budget(unspent=job.budgets[-1] - budget)
        while not stopping.reached(belief).all():
            started = time.thread_time()
            asked = procedure.checked_ask(belief)
            seconds, asks = seconds + time.thread_time() - started, asks + 1
            first = first or seconds
            if asked.max(initial=-1) < 0:
                break
            episodes.sample(asked)
        # A policy's first decision may have compiled a kernel, so it counts as an average one.
        spent = (seconds - first) * asks / (asks - 1) if one_at_a_time and asks > 1 else seconds
        outcomes.append(_tally(episodes, procedure, job.by_posterior, spent))
    return outcomes


def _tally(episodes: Episodes, procedure: Procedure, by_posterior: bool, seconds: float) -> Played:
    instances = episodes.instances
    selected = procedure.select(episodes.belief, instances.tie_breaks())
    counts = np.bincount(instances.labels.ravel(), instances.taken.ravel()).astype(float)
    by_rank = np.take_along_axis(instances.taken, np.argsort(-instances.true_means), axis=1)
    good, top = episodes.goal.acceptable(instances.true_means), episodes.belief.top
    survival = [
        RoundTally(
            budget, kept.shape[1], int((np.take_along_axis(good, kept, 1).sum(1) >= top).sum())
        )
        for budget, kept in procedure.rounds
    ]
    scores, costs = episodes.score(selected, by_posterior), episodes.loss(selected)
    return Played(
        scores, costs, instances.taken.sum(axis=1), counts, by_rank.sum(axis=0), seconds, survival
    )
