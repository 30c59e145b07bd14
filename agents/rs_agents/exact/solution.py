"""Backward induction over counts and mean differences."""

import itertools
import math

import numpy as np

from rs_agents.exact.lattice import expected_at, expected_everywhere
from rs_agents.policy import Policy
from rs_gym import Belief, Problem, posterior_pcs
from rs_gym._support import Floats, Ints

MAX_VALUES = 2**28  # 1 GiB of float32
_USUAL_VALUES = 2**26
_POINTS = {2: (401, 1601), 3: (61, 161)}  # the least and the most along an axis, by N
_REACH = 4.0  # standard deviations
_COARSEST = 0.5  # the largest lattice step, in final standard deviations of a difference


class Lattice:
    """The lattice that a problem needs. It refuses one that cannot be solved.

    Attributes:
        size: Points along an axis.
        step: The distance between them.
    """

    def __init__(self, problem: Problem):
        n = problem.n_alternatives
        if problem.outcomes != "normal":
            raise ValueError("the exact optimum needs normal outcomes")
        if n not in _POINTS or problem.noise_var is None:
            noise = "unknown" if problem.noise_var is None else "known"
            raise ValueError(
                "the exact optimum needs 2 or 3 alternatives and known noise; "
                f"got {n:,} and {noise}"
            )
        least, most = _POINTS[n]
        n_states = math.comb(problem.steps + n, n)
        if n_states * least ** (n - 1) > MAX_VALUES:
            fits = next(
                s
                for s in itertools.count()
                if math.comb(s + 1 + n, n) * least ** (n - 1) > MAX_VALUES
            )
            raise ValueError(
                f"the exact optimum for {n} alternatives fits in 1 GiB up to {fits} steps after "
                f"the warm-up; this problem has {problem.steps:,}"
            )
        self.size = int(np.clip((_USUAL_VALUES / n_states) ** (1 / (n - 1)), least, most)) | 1

        prior_var = np.broadcast_to(problem.prior_var, n)
        start, even, end = (
            posterior_variances(problem, extra) for extra in (0, problem.steps / n, problem.steps)
        )
        # Beyond the first, a gap is decided; beyond the second, the means cannot move.
        decided = _REACH * math.sqrt(np.sort(start)[-2:].sum())
        moved = _REACH * math.sqrt(np.sort(prior_var - end)[-2:].sum() + 1e-12 * start.min())
        self.step = min(decided, float(np.ptp(problem.prior_mean)) + moved) / (self.size // 2)
        if self.step > _COARSEST * math.sqrt(np.sort(even)[:2].sum()):
            raise ValueError(
                "the exact optimum needs a finer lattice than fits, because the variances differ "
                "too much from each other or from the prior's: raise n0, or lower the budget"
            )


def posterior_variances(problem: Problem, extra_counts: Floats | Ints | float) -> Floats:
    """After the warm-up and `extra_counts` more samples of each alternative."""
    precision = (problem.n0 + extra_counts) / np.asarray(problem.noise_var)
    return np.ones(problem.n_alternatives) / (np.divide(1.0, problem.prior_var) + precision)


class Solution:
    """The value and Q functions of the optimal policy or, with `policy`, of that one.

    Values are the final PCS to expect, given that the largest posterior mean is selected, less
    the cost of the samples still to come. A `policy` must be deterministic, have no memory, and not
    care about a shift of all the means.
    """

    def __init__(self, problem: Problem, policy: Policy | None = None):
        self.problem, self._policy, self._lattice = problem, policy, Lattice(problem)
        n, steps, size = problem.n_alternatives, problem.steps, self._lattice.size
        # The top two of three are all but the lowest, so the lattice then holds the means negated.
        self._sign, self._cost = 1 if problem.top == 1 else -1, problem.sample_cost or 0.0
        # A state is the samples of each alternative since the warm-up.
        states = np.argwhere(sum(np.ogrid[(slice(steps + 1),) * n]) <= steps)
        states = states[np.argsort(-states.sum(axis=1), kind="stable")]
        self._index = np.zeros((steps + 2,) * n, np.int64)
        self._index[tuple(states.T)] = np.arange(len(states))
        shape = (size, size if n == 3 else 1)
        self._values = np.empty((len(states), *shape), np.float32)

        differences = (np.indices(shape).reshape(2, -1)[: n - 1] - size // 2) * self._lattice.step
        means = self._sign * np.vstack([np.zeros(math.prod(shape)), differences]).T
        q_values = np.empty((problem.n_actions, *shape), np.float32)
        for values, state, *moves in zip(self._values, states, *self._moves(states), strict=True):
            if state.sum() == steps:
                values[:] = posterior_pcs(self.belief_at(means, state)).reshape(shape)
                continue
            expected_everywhere(self._values, moves[0], moves[1], q_values[:n])
            if problem.sample_cost is not None:
                q_values[:n] -= self._cost
                q_values[n] = posterior_pcs(self.belief_at(means, state)).reshape(shape)
            if policy is None:
                q_values.max(axis=0, out=values)
            else:
                actions = policy.checked_act(self.belief_at(means, state))
                values[:] = np.choose(actions.reshape(shape), q_values)

    def belief_at(self, means: Floats, extra_counts: Ints) -> Belief:
        """Beliefs with these posterior means, `extra_counts` samples after the warm-up."""
        return belief_with_means(self.problem, means, self.problem.n0 + extra_counts)

    def _moves(self, states: Ints) -> tuple[Ints, Floats]:
        """For each state and action: the next state, and the standard deviation of the step."""
        after = states[:, None] + np.eye(states.shape[1], dtype=np.int64)
        var = posterior_variances(self.problem, states)
        sds = var / np.sqrt(var + np.asarray(self.problem.noise_var)) / self._lattice.step
        return np.ascontiguousarray(self._index[tuple(after.T)].T), np.ascontiguousarray(sds)

    def q_values(self, belief: Belief) -> Floats:
        """Of shape (episodes, actions). The samples left are this problem's budget less the
        belief's counts; with none left, they are those of one more sample."""
        states = np.maximum(np.rint(belief.counts).astype(np.int64) - self.problem.n0, 0)
        while (over := np.flatnonzero(states.sum(axis=1) >= max(self.problem.steps, 1))).size:
            states[over, states[over].argmax(axis=1)] -= 1
        means = self._sign * belief.posterior_mean
        behind = (means - means.max(axis=1, keepdims=True)) / self._lattice.step
        behind = np.maximum(behind, -(self._lattice.size // 2))
        points = np.zeros((belief.n_episodes, 2))
        points[:, : belief.n_alternatives - 1] = behind[:, 1:] - behind[:, :1]
        q_values = expected_at(self._values, *self._moves(states), points) - self._cost
        if self.problem.sample_cost is None:
            return q_values
        return np.column_stack([q_values, posterior_pcs(belief)])

    def value(self, belief: Belief) -> Floats:
        q_values = self.q_values(belief)
        actions = q_values.argmax(1) if self._policy is None else self._policy.checked_act(belief)
        taken = q_values[np.arange(belief.n_episodes), actions]
        return np.where(belief.remaining > 0, taken, posterior_pcs(belief))

    @property
    def pcs(self) -> float:
        """The value before the warm-up, with means drawn from the prior."""
        problem, n = self.problem, self.problem.n_alternatives
        if np.isinf(problem.prior_var).any():
            raise ValueError(
                "a flat prior gives no distribution of means to average the value over"
            )
        moved = np.diag(np.maximum(problem.prior_var - posterior_variances(problem, 0), 0))
        spreads, axes = np.linalg.eigh(moved[1:, 1:] + moved[0, 0])
        nodes = np.array(list(itertools.product(np.linspace(-5, 5, 200), repeat=n - 1)))
        means = np.pad(nodes * np.sqrt(np.maximum(spreads, 0)) @ axes.T, ((0, 0), (1, 0)))
        values = self.value(self.belief_at(means + problem.prior_mean, np.zeros(n, np.int64)))
        value = np.average(values, weights=np.exp(-0.5 * (nodes**2).sum(axis=1)))
        return float(value - self._cost * problem.warm_up)


def belief_with_means(problem: Problem, means: Floats, counts: Ints) -> Belief:
    """Beliefs with given posterior means, one to a row, that all have these counts."""
    return Belief.from_statistics(
        counts=np.broadcast_to(counts, means.shape),
        remaining=problem.budget - counts.sum(),
        sample_mean=means,
        sample_var=problem.noise_var or 0.0,
        prior_mean=means,
        prior_var=problem.prior_var,
        noise_var=problem.noise_var,
        top=problem.top,
        sample_cost=problem.sample_cost,
    )
