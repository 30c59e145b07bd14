"""The core of the MDP: a batch of episodes. Every environment is a thin adapter over it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from rs_gym._support import checks, randomness
from rs_gym._support.arrays import Bools, Floats, Ints, Keys
from rs_gym.beliefs.base import Belief, check_batch_size
from rs_gym.beliefs.pcs import posterior_pcs
from rs_gym.family import Family, warmed_up_together
from rs_gym.scenario import Scenario, make_scenario
from rs_gym.worlds.base import Instances

REWARDS = ("correct", "posterior", "shaped", "opportunity_cost")

# Gymnasium's checker warns on infinite bounds. No variance of accepted samples comes near this.
_BOUND = 1e150


def warmed_up(
    scenario: Scenario,
    seeds: Keys,
    episodes: Ints,
    tell: Callable[[Ints, Floats], None] | None = None,
) -> tuple[Instances, Belief]:
    """New instances, and the beliefs after their warm-up samples, which `tell` is shown."""
    problem = scenario.problem
    belief = Belief.from_problem(problem, len(seeds))
    instances = scenario.instances(seeds, episodes)
    for alternatives in problem.warm_up_rounds(len(seeds)):
        samples = scenario.source.draw(instances, alternatives)
        belief.update(alternatives, samples)
        if tell is not None:
            tell(alternatives, samples)
    return instances, belief


class Outcome(NamedTuple):
    """A step's rewards, which episodes it ended, and their infos as arrays with a row for each."""

    rewards: Floats
    ended: Bools
    info: dict[str, Any]


class Episodes:
    """Episodes that step together. Call `seed` and `reset` before `step`.

    Attributes:
        scenario: With a family, that of the first copy's episode.
        ended_belief: The final beliefs of the episodes that ended last.
    """

    instances: Instances
    belief: Belief
    ended_belief: Belief

    def __init__(self, world: Scenario | Family, n_episodes: int, reward: str):
        self.family = world if isinstance(world, Family) else None
        scenario = world.draw(np.random.default_rng(0)) if isinstance(world, Family) else world
        self.scenario, self.n_episodes = scenario, n_episodes
        self.reward = checks.one_of("reward", reward, REWARDS)
        problem = scenario.problem
        if problem.steps < 1:
            raise ValueError(
                f"budget must be at least {problem.warm_up + 1}, to leave a step after the "
                f"warm-up; got {problem.budget}"
            )
        if reward in ("correct", "opportunity_cost") and not scenario.source.knows_truth:
            raise ValueError(
                f"reward={reward!r} needs the simulator's true_means; without them, use "
                "reward='posterior' or 'shaped'"
            )
        check_batch_size(n_episodes, problem.n_alternatives)
        self._seeds: Keys = np.random.default_rng().integers(2**64, size=n_episodes, dtype="uint64")
        self._started = np.zeros(n_episodes, np.int64)
        self._paid: Floats = np.zeros(n_episodes)  # by the shaped reward
        self._running = False
        self._steps_to_first_end = 0

    def observation_space(self) -> spaces.Space[Any]:
        n, most = self.scenario.problem.n_alternatives, self.scenario.problem.steps
        if self.family is not None:
            most = round(n * max(self.family.samples_each[1], 3))
        low = np.append(np.repeat([-_BOUND, 0.0, -_BOUND, 0.0], n), 0.0)
        return spaces.Box(low, np.append(np.full(4 * n, _BOUND), most), dtype=np.float64)

    def seed(self, seeds: list[int | None]) -> None:
        """Start these copies' sequences of episodes again. None leaves a copy's as it is."""
        checked = {e: checks.seed(seed) for e, seed in enumerate(seeds) if seed is not None}
        self._seeds[list(checked)] = np.array(list(checked.values()), np.uint64)
        self._started[list(checked)] = 0

    def reset(self, which: Bools | None = None) -> None:
        """Begin the next episode of every copy, or of those marked."""
        if which is None or which.all():
            self.instances, self.belief = self._begin(np.arange(self.n_episodes))
            self._running, which = True, np.ones(self.n_episodes, dtype=bool)
        else:
            self.require_reset()
            rows = np.flatnonzero(which)
            instances, belief = self._begin(rows)
            self.instances.put(rows, instances)
            self.belief.put(rows, belief)
        self._started += which
        self._paid *= ~which
        self._steps_to_first_end = int(self.belief.remaining.min())

    def _begin(self, rows: Ints) -> tuple[Instances, Belief]:
        seeds, numbers = self._seeds[rows], self._started[rows]
        if self.family is None:
            return warmed_up(self.scenario, seeds, numbers)
        rngs = map(np.random.default_rng, zip(seeds.tolist(), numbers.tolist(), strict=True))
        drawn = list(map(self.family.draw_arguments, rngs))
        if rows[0] == 0:
            self.scenario = make_scenario(**drawn[0])
        return warmed_up_together(drawn, randomness.episode_keys(seeds, numbers))

    def stagger(self) -> None:
        """Move copy i of n through the first i/n of its episode, by equal allocation."""
        belief = self.belief
        skipped = (belief.remaining * np.arange(self.n_episodes) // self.n_episodes).astype(int)
        at_once = max(2**20 // self.n_episodes, 1)
        for start in range(0, skipped.max(), at_once):
            steps = np.arange(start, min(start + at_once, skipped.max()))[:, None]
            actions = np.where(steps < skipped, steps % belief.n_alternatives, -1)
            belief.update(actions, self.scenario.source.draw(self.instances, actions))
        self._paid = posterior_pcs(belief) * (skipped > 0)
        self._steps_to_first_end = int(belief.remaining.min())

    def require_reset(self) -> None:
        if not self._running:
            raise ResetNeeded("call reset() before step() or render()")

    def step(self, actions: Ints, some_ended: bool = False) -> Outcome | None:
        """Take checked actions of shape (1, episodes). None: no reward is due, and none ended.

        With `some_ended`, episodes that have ended sit the step out.
        """
        if self._steps_to_first_end <= 0:
            self.require_reset()
            if not some_ended:
                raise ResetNeeded("step() was called after the episode ended: call reset() first")
            actions = np.where(self.belief.remaining > 0, actions, -1)
        self.belief.update(actions, self.scenario.source.draw(self.instances, actions))
        self._steps_to_first_end -= 1
        if self._steps_to_first_end > 0:  # the usual step, on which no episode ends
            if self.reward != "shaped":
                return None
            before, self._paid = self._paid, posterior_pcs(self.belief)
            return Outcome(self._paid - before, np.zeros(self.n_episodes, dtype=bool), {})
        return self._outcome((self.belief.remaining == 0) & (actions[0] >= 0))

    def _outcome(self, ended: Bools) -> Outcome:
        rewards = np.zeros(self.n_episodes)
        info: dict[str, Any] = {}
        selected = None
        if ended.any():
            self.ended_belief = self.belief.take(np.flatnonzero(ended))
            selected = self.belief.select(self.instances.tie_breaks())
            info = {"selected": selected, "designs": self.instances.labels}
            if self.scenario.source.knows_truth:
                cost = self.instances.opportunity_cost(selected)
                info["true_means"] = self.scenario.sign * self.instances.true_means
                info["opportunity_cost"], info["is_success"] = cost, cost == 0

        if self.reward == "shaped":
            if selected is not None:
                selected = np.where(ended, selected, self.belief.leaders()[0])
            pcs = posterior_pcs(self.belief, selected)
            running = ended | (self.belief.remaining > 0)
            rewards = np.where(running, pcs - self._paid, 0.0)
            self._paid += rewards
        elif selected is not None and self.reward == "posterior":
            rewards[ended] = posterior_pcs(self.belief, selected)[ended]
        elif selected is not None:
            earned = info["is_success"] if self.reward == "correct" else 0 - cost
            rewards[ended] = earned[ended]
        return Outcome(rewards, ended, {key: value[ended] for key, value in info.items()})


def split_info(info: dict[str, Any]) -> list[dict[str, Any]]:
    """An outcome's info as one dict for each episode that ended, with Python scalars."""
    columns = [values.tolist() if values.ndim == 1 else values for values in info.values()]
    return [dict(zip(info, row, strict=True)) for row in zip(*columns, strict=True)]
