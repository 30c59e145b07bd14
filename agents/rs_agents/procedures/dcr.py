"""Divide, conquer and recurse (from the AlphaRank paper).

Split the alternatives into groups of at most M, let a small policy spend a budget in each, promote
each group's leader, and repeat. All of a round's groups are played as one batch.
"""

import copy
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rs_agents.policy import Policy
from rs_agents.procedures.elimination import Elimination, fbkt_shares, whole_shares
from rs_agents.specs import as_policy
from rs_gym import Belief, Problem
from rs_gym._support import Ints, checks

_MOST_DECISIONS = 500  # in a group and round; with a larger budget each decision is repeated


class DCR(Elimination):
    """
    Args:
        base: A policy, or its spec. It is built for, and shown, one group at a time.
        group_size: M. Groups differ in size by at most one, and a group of one is a bye.
        seeded: Deal the alternatives to groups in order of posterior mean, so that strong ones meet
            late. Otherwise groups are random.
        schedule: Budget by round: `"geometric"`, falling by `ratio`; or `"fbkt"`, with `phi`.
        last_share: The least that the geometric schedule gives the last round, where the closest
            contest is played.
        final: Once no more than this many are left, they all play one last round together.
    """

    def __init__(
        self,
        problem: Problem,
        base: Policy | str,
        *,
        group_size: int = 10,
        seeded: bool = True,
        schedule: str = "geometric",
        ratio: float = 0.5,
        last_share: float = 0.18,
        phi: float = 2,
        final: int = 0,
    ):
        super().__init__(problem)
        self.group_size = checks.whole_number("group_size", group_size, 2)
        self.seeded = checks.flag("seeded", seeded)
        self.schedule = checks.one_of("schedule", schedule, ("geometric", "fbkt"))
        self.ratio = checks.real_number("ratio", ratio, 0.01, 100)
        self.last_share = checks.real_number("last_share", last_share, 0, 0.99)
        self.phi = checks.real_number("phi", phi, 1.01, 1000)
        self.final = checks.whole_number("final", final, 0)
        self.base = as_policy(base, _group_problem(problem, max(self.group_size, self.final)))
        self.batch_size = self.base.batch_size and max(
            self.base.batch_size * self.group_size // problem.n_alternatives, 1
        )

    @property
    def name(self) -> str:
        return f"dcr:{self.base.name}"

    def _play(self, belief: Belief, survivors: Ints) -> Iterator[Ints]:
        group_counts = [belief.n_alternatives]
        while len(group_counts) == 1 or group_counts[-1] > 1:
            left = group_counts[-1]
            group_counts.append(1 if left <= self.final else math.ceil(left / self.group_size))
        n_rounds = len(group_counts) - 1
        if self.schedule == "geometric":
            shares = self.ratio ** np.arange(n_rounds)
            least = shares[:-1].sum() * self.last_share / (1 - self.last_share)
            shares[-1] = max(shares[-1], least)
        else:
            shares = fbkt_shares(n_rounds, self.phi)
        budgets = whole_shares(int(belief.remaining[0]), shares)

        for n_groups, budget in zip(group_counts[1:], budgets.tolist(), strict=True):
            if self.seeded:
                groups = _deal(self._best_first(survivors, belief.posterior_mean), n_groups)
            else:
                groups = _deal(self._shuffled(survivors), n_groups)
            yield from self._play_groups(belief, groups, budget)
            tie_breaks = self._rng.random(belief.n_episodes * n_groups)
            survivors = _members(groups, belief.regroup(groups, 0).select(tie_breaks))
            self._end_round(belief, survivors)

    def _play_groups(self, belief: Belief, groups: Ints, budget: int) -> Iterator[Ints]:
        sizes = (groups[0] >= 0).sum(axis=1)
        left = whole_shares(budget, sizes * (sizes > 1) if sizes.max() > 1 else sizes)
        repeats = max(math.ceil(left.max() / _MOST_DECISIONS), 1)
        # A batch for each size of group, so that a policy that ignores the mask still works.
        batches = []
        for size in np.unique(sizes[left > 0]).tolist():
            which, policy = np.flatnonzero(sizes == size), copy.deepcopy(self.base)
            policy.reset(belief.n_episodes * which.size, self._rng)
            batches.append((which, groups[:, which, :size], policy))

        chosen = np.zeros(groups.shape[:2], np.int64)
        while left.any():
            for which, members, policy in batches:
                beliefs = belief.regroup(members, np.tile(left[which], belief.n_episodes))
                chosen[:, which] = _members(members, policy.checked_act(beliefs))
            taken = np.minimum(left, repeats)
            left -= taken
            yield np.repeat(chosen.T, taken, axis=0)


def _deal(alternatives: Ints, n_groups: int) -> Ints:
    """Deal each episode's alternatives to groups, back and forth; −1 fills the last places."""
    padded = np.pad(
        alternatives, ((0, 0), (0, -alternatives.shape[1] % n_groups)), constant_values=-1
    )
    passes = padded.reshape(len(padded), -1, n_groups)
    passes[:, 1::2] = passes[:, 1::2, ::-1]
    return np.ascontiguousarray(passes.transpose(0, 2, 1))


def _members(groups: Ints, places: Ints) -> Ints:
    return np.take_along_axis(groups, places.reshape(*groups.shape[:2], 1), axis=2)[..., 0]


def _group_problem(problem: Problem, size: int) -> Problem:
    """A typical group: the first alternatives, with their share of the budget."""
    size = min(size, problem.n_alternatives)
    cut = {name: x[:size] for name, x in problem.arrays.items() if np.ndim(x)}
    budget = problem.budget * size // problem.n_alternatives
    return replace(problem, n_alternatives=size, budget=budget, sample_cost=None, **cut)
