"""Monte Carlo rollout: one step of policy improvement over any base policy.

Q(a) is the mean PCS of K runs that sample a, let the base play H more steps, and select. Runs draw
their samples from the posterior predictive distribution, which is the same as drawing means from
the posterior first. Differences between Q values are tiny, so the estimator decides everything:

- All actions meet the same draws, by alternative and sample number, stratified and in ± pairs.
- A run scores the posterior probability that its selection is best, less that of today's leader.
  The second is a martingale, so its mean is today's PCS, which is added back. Runs that keep the
  leader then score exactly 0.
- With adaptive depth a step stands for several samples. That widens the differences between
  actions, and looks past the next few samples, which can seldom change the selection.
- The base's own action stands unless another beats it by a margin of standard errors.

With a cost, runs pay for their samples, and span at most as many as have been taken. They look too
short a way ahead to show that stopping is right, so it stops only where its base would.
"""

import math
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import ndtri

from rs_agents.boundary import boundary
from rs_agents.policy import Policy
from rs_agents.specs import as_policy
from rs_gym import Belief, Problem, posterior_pcs
from rs_gym._support import Bools, Floats, Ints, checks, kernel

_CELLS_PER_BLOCK = 20_000  # runs x alternatives simulated at once: about what a core's cache holds
_MAX_DRAWS = 200_000_000


@dataclass(frozen=True)
class RolloutDecision:
    """What a rollout found. Arrays have shape (episodes,) or (episodes, alternatives).

    Attributes:
        actions: What it takes.
        base_actions: What its base would take.
        q_values: NaN for padding and for alternatives that were not candidates.
        stderr: Standard error of each Q value's difference from the base action's.
    """

    actions: Ints
    base_actions: Ints
    q_values: Floats
    stderr: Floats


class Rollout(Policy):
    """Looks ahead with a base policy.

    Args:
        base: A policy, or its spec.
        runs: K, the runs for each action; even, because they come in pairs.
        horizon: H, the base's steps after the first; the base is told that only those
            are left. None plays to the end of the budget.
        adaptive: Let each step stand for several samples, so that a run spans half of the samples
            left: far ahead early on, and one at a time near the end.
        evidence: Standard errors by which an action must beat the base's.
        candidates: The most actions to simulate: the base's, and those nearest the leader.
        use_value: End runs on the base's `value(belief)`, with the true budget left.
        seed: Fixes the draws, so that the action is a function of the belief.
    """

    batch_size = 64

    def __init__(
        self,
        problem: Problem,
        base: Policy | str,
        *,
        runs: int = 64,
        horizon: int | None = 1,
        adaptive: bool = True,
        evidence: float = 0.5,
        candidates: int = 16,
        use_value: bool = False,
        seed: int = 0,
    ):
        super().__init__(problem)
        self.base = as_policy(base, problem)
        self.runs = checks.whole_number("runs", runs, 2, 1_000_000)
        if self.runs % 2:
            raise ValueError(f"runs must be even, because they come in pairs; got {runs}")
        self.horizon = math.inf if horizon is None else checks.whole_number("horizon", horizon, 0)
        self.adaptive = checks.flag("adaptive", adaptive)
        self.evidence = checks.real_number("evidence", evidence, 0)
        self.candidates = checks.whole_number("candidates", candidates, 1)
        self.use_value = checks.flag("use_value", use_value)
        if use_value and not hasattr(self.base, "value"):
            raise ValueError(
                f"use_value needs a base with a value(belief); {self.base.name} has none"
            )
        self.seed = checks.whole_number("seed", seed, 0)

    @property
    def name(self) -> str:
        return f"rollout:{self.base.name}"

    def reset(self, n_episodes: int, rng: np.random.Generator) -> None:
        self.base.reset(n_episodes, rng)

    def fork(self, episodes: Ints) -> Self:
        forked = copy(self)
        forked.base = self.base.fork(episodes)
        return forked

    def act(self, belief: Belief) -> Ints:
        return self.decide(belief).actions

    def decide(self, belief: Belief) -> RolloutDecision:
        """The actions, with the Q values behind them."""
        base_actions = self.base.checked_act(belief)
        candidates = self._candidates(belief, base_actions)
        stopping = base_actions == belief.n_alternatives
        gains, stderr = np.empty(candidates.shape), np.empty(candidates.shape)

        cells = self.runs * candidates.shape[1] * belief.n_alternatives
        block_size = max(_CELLS_PER_BLOCK // cells, 1)
        for remaining in np.unique(belief.remaining).astype(int).tolist():
            n_steps = int(min(self.horizon + 1, max(remaining, 1)))
            alike = np.flatnonzero(belief.remaining == remaining)
            span = remaining
            if belief.sample_cost is not None:
                span = min(span, int(belief.counts[alike].sum(axis=1).min()))
            stride = max(span // (2 * n_steps), 1) if self.adaptive else 1
            draws = self._draws(n_steps, belief.n_alternatives, remaining)
            for block in np.split(alike, range(block_size, alike.size, block_size)):
                scores = self._scores(belief, block, candidates[block], draws, stride)
                gains[block], stderr[block] = _summarise(scores, stopping[block])

        rows = np.arange(belief.n_episodes)[:, None]
        gains[~belief.mask[rows, candidates]] = np.nan
        assured = gains - self.evidence * stderr
        actions = candidates[rows[:, 0], np.nanargmax(assured, axis=1)]
        actions = np.where(stopping & (np.nanmax(assured, axis=1) <= 0), base_actions, actions)
        q_values, errors = np.full((2, *belief.mask.shape), np.nan)
        q_values[rows, candidates] = posterior_pcs(belief)[:, None] + gains
        errors[rows, candidates] = stderr
        return RolloutDecision(actions, base_actions, q_values, errors)

    def _candidates(self, belief: Belief, base_actions: Ints) -> Ints:
        """The actions to simulate, with the base's first."""
        near = boundary(belief)
        distance = np.where(belief.mask, (near.z * np.where(near.inside, 0.5, 1)).T, np.inf)
        distance[np.arange(belief.n_alternatives) == base_actions[:, None]] = -1
        return np.argsort(distance, axis=1, kind="stable")[:, : self.candidates]

    def _draws(self, n_samples: int, n_alternatives: int, remaining: int) -> Floats:
        """Standard normals by (sample number, alternative, run); run k + K/2 negates run k."""
        half = self.runs // 2
        shape = (n_samples, n_alternatives, half)
        if math.prod(shape) * 2 > _MAX_DRAWS:
            raise ValueError(
                f"runs x horizon x alternatives may be at most {_MAX_DRAWS:,}, got "
                f"{math.prod(shape) * 2:,}: lower runs or horizon"
            )
        rng = np.random.default_rng([self.seed, remaining])
        strata = rng.permuted(np.broadcast_to(np.arange(half), shape), axis=-1)
        draws = ndtri((strata + 1 - rng.random(shape)) / self.runs) * rng.choice([-1, 1], shape)
        return np.concatenate([draws, -draws], axis=-1)

    def _scores(
        self, belief: Belief, block: Ints, candidates: Ints, draws: Floats, stride: int
    ) -> Floats:
        """Each run's score, by (episode, candidate, run)."""
        origins = np.repeat(block, candidates.shape[1] * self.runs)
        runs = belief.hypothetical(origins, np.inf if self.use_value else len(draws) * stride)
        leaders, cost = _selection(runs), runs.sample_cost or 0.0
        base: Any = self.base.fork(origins)
        taken = np.zeros((belief.n_alternatives, origins.size), np.int32)
        actions, scores = np.repeat(candidates, self.runs), np.zeros(origins.size)
        for step in range(len(draws)):
            if step:
                actions = base.checked_act(runs)
            requests = runs.requests(actions)
            if runs.sample_cost is not None:
                actions = np.maximum(requests[0], 0)
                scores -= cost * stride * (requests[0] >= 0)
            mean, var, noise = runs.posterior_mean.T, runs.posterior_var.T, runs.noise_var.T
            samples = _predictive_samples(mean, var, noise, actions, draws, taken, stride)
            runs.update(requests, runs.as_outcomes(actions, samples, stride), float(stride))

        if self.use_value and runs.remaining.any():
            scores += base.value(runs) - posterior_pcs(runs, leaders)
        else:
            moved = (_selection(runs) != leaders).reshape(origins.size, -1).any(axis=1)
            if (changed := np.flatnonzero(moved)).size:
                ends = runs.take(changed)
                scores[changed] += posterior_pcs(ends) - posterior_pcs(ends, leaders[changed])
        return scores.reshape(*candidates.shape, self.runs)


@kernel
def _predictive_samples(
    mean: Floats, var: Floats, noise: Floats, actions: Ints, draws: Floats, taken: Ints, stride: int
) -> Floats:
    n_runs = draws.shape[2]
    samples = np.empty((1, actions.size))
    for first in range(0, actions.size, n_runs):
        for k in range(n_runs):
            e = np.uint64(first + k)
            i = np.uint64(actions[e])
            draw = draws[np.uint64(taken[i, e]), i, k]
            samples[0, e] = mean[i, e] + math.sqrt(var[i, e] + noise[i, e] / stride) * draw
            taken[i, e] += 1
    return samples


def _selection(belief: Belief) -> Ints:
    return belief.leading() if belief.top > 1 else belief.leaders()[0]


def _summarise(scores: Floats, stopping: Bools) -> tuple[Floats, Floats]:
    """Each candidate's mean score, and the standard error of its difference from the base's: the
    first candidate's, or 0 where the base stops."""
    pairs = scores.reshape(*scores.shape[:2], 2, -1).mean(axis=2)
    differences = pairs - pairs[:, :1] * ~stopping[:, None, None]
    return pairs.mean(axis=2), differences.std(axis=2) / math.sqrt(pairs.shape[2])
