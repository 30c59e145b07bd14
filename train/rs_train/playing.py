"""The one loop that plays a procedure on a batch of episodes, and scores it."""

import copy
import time
from dataclasses import dataclass

import numpy as np

from rs_agents.procedure import PolicyProcedure, Procedure
from rs_gym import Belief, Scenario, posterior_pcs
from rs_gym.arrays import Floats, Ints
from rs_gym.episodes import warmed_up
from rs_gym.sources import Instances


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


@dataclass(frozen=True)
class Played:
    """A job's outcome at one budget.

    Attributes:
        counts, counts_by_rank: Samples summed over episodes, by the user's index and by true rank.
        seconds: Time spent in the agent.
    """

    scores: Floats
    costs: Floats
    counts: Floats
    counts_by_rank: Floats
    seconds: float


def play(job: Job) -> list[Played]:
    scenario, n_episodes = job.scenario.with_budget(job.budgets[-1]), len(job.episodes)
    procedure = copy.deepcopy(job.procedure)  # jobs run side by side, and agents may have memory
    procedure.reset(n_episodes, np.random.default_rng([job.seed, job.episodes.start]))
    seeds = np.full(n_episodes, job.seed, np.uint64)
    instances, belief = warmed_up(scenario, seeds, np.array(job.episodes), procedure.tell)

    outcomes, seconds, left = [], 0.0, scenario.problem.steps
    one_at_a_time = isinstance(procedure, PolicyProcedure)
    for budget in job.budgets:
        while left > job.budgets[-1] - budget:
            started = time.perf_counter()
            asked = procedure.ask(belief)
            seconds += time.perf_counter() - started
            if not one_at_a_time:
                asked = procedure.checked_requests(asked, belief)
            samples = scenario.source.draw(instances, asked)
            belief.update(asked, samples)
            procedure.tell(asked, samples)
            left = left - 1 if one_at_a_time else int(belief.remaining.max())
        selected = procedure.select(belief, instances.tie_breaks())
        outcomes.append(_score(job, instances, belief, selected, seconds))
    return outcomes


def _score(
    job: Job, instances: Instances, belief: Belief, selected: Ints, seconds: float
) -> Played:
    costs = instances.opportunity_cost(selected)
    if job.by_posterior:
        scores = posterior_pcs(belief, selected, job.delta)
    else:
        scores = (costs <= job.delta).astype(float)
    counts = np.bincount(instances.labels.ravel(), instances.taken.ravel())
    by_rank = np.take_along_axis(instances.taken, np.argsort(-instances.true_means), axis=1)
    return Played(scores, costs, counts, by_rank.sum(axis=0), seconds)
