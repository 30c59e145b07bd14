"""Copies of an environment: one episode after another, with their rewards and infos."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from rs_gym._support import Bools, Floats, Ints, Keys, checks, randomness
from rs_gym.beliefs.base import Belief, check_batch_size
from rs_gym.episodes import Episodes
from rs_gym.family import Family, begin_together
from rs_gym.scenario import Scenario, make_scenario
from rs_gym.stopping import Budget

REWARDS = ("correct", "posterior", "shaped", "opportunity_cost")

# Gymnasium's checker warns on infinite bounds. No variance of accepted samples comes near this.
_BOUND = 1e150


class Outcome(NamedTuple):
    """A step's rewards, which episodes it ended, and their infos as arrays with a row for each."""

    rewards: Floats
    ended: Bools
    info: dict[str, Any]


class Copies:
    """Copies that step together. Call `seed` and `reset` before `step`.

    Attributes:
        scenario: With a family, that of the first copy's episode.
        ended_belief: The final beliefs of the episodes that ended last.
    """

    episodes: Episodes
    ended_belief: Belief

    def __init__(self, world: Scenario | Family, n_copies: int, reward: str):
        self.family = world if isinstance(world, Family) else None
        scenario = world.draw(np.random.default_rng(0)) if isinstance(world, Family) else world
        self.scenario, self.n_copies = scenario, n_copies
        self.reward = checks.one_of("reward", reward, REWARDS)
        problem = scenario.problem
        if problem.steps < 1:
            raise ValueError(
                f"budget must be at least {problem.warm_up + 1}, to leave a step after the "
                f"warm-up; got {problem.budget}"
            )
        if reward in ("correct", "opportunity_cost") and not scenario.world.knows_truth:
            raise ValueError(
                f"reward={reward!r} needs the simulator's true_means; without them, use "
                "reward='posterior' or 'shaped'"
            )
        check_batch_size(n_copies, problem.n_alternatives)
        self._seeds: Keys = np.random.default_rng().integers(2**64, size=n_copies, dtype="uint64")
        self._started = np.zeros(n_copies, np.int64)
        self._paid: Floats = np.zeros(n_copies)  # by the shaped reward
        self._running = False
        self._stopping, self._patience = Budget(), 0

    def observation_space(self) -> spaces.Space[Any]:
        n, most = self.scenario.problem.n_alternatives, self.scenario.problem.steps
        if self.family is not None:
            most = round(n * max(self.family.samples_each[1], 3))
        low = np.append(np.repeat([-_BOUND, 0.0, -_BOUND, 0.0], n), 0.0)
        return spaces.Box(low, np.append(np.full(4 * n, _BOUND), most), dtype=np.float64)

    def observations(self) -> Floats:
        return self.episodes.belief.observations()

    def seed(self, seeds: list[int | None]) -> None:
        """Start these copies' sequences of episodes again. None leaves a copy's as it is."""
        checked = {e: checks.seed(seed) for e, seed in enumerate(seeds) if seed is not None}
        self._seeds[list(checked)] = np.array(list(checked.values()), np.uint64)
        self._started[list(checked)] = 0

    def reset(self, which: Bools | None = None) -> None:
        """Begin the next episode of every copy, or of those marked."""
        if which is None or which.all():
            self.episodes = self._begin(np.arange(self.n_copies))
            self._running, which = True, np.ones(self.n_copies, dtype=bool)
        else:
            self.require_reset()
            rows = np.flatnonzero(which)
            self.episodes.put(rows, self._begin(rows))
        self._started += which
        self._paid *= ~which
        self._patience = self._stopping.patience(self.episodes.belief)

    def _begin(self, rows: Ints) -> Episodes:
        seeds, numbers = self._seeds[rows], self._started[rows]
        if self.family is None:
            return Episodes.begin(self.scenario, seeds, numbers)
        rngs = map(np.random.default_rng, zip(seeds.tolist(), numbers.tolist(), strict=True))
        drawn = list(map(self.family.draw_arguments, rngs))
        if rows[0] == 0:
            self.scenario = make_scenario(**drawn[0])
        return begin_together(drawn, randomness.episode_keys(seeds, numbers))

    def stagger(self) -> None:
        """Move copy i of n through the first i/n of its episode, by equal allocation."""
        belief = self.episodes.belief
        skipped = (belief.remaining * np.arange(self.n_copies) // self.n_copies).astype(int)
        at_once = max(2**20 // self.n_copies, 1)
        for start in range(0, skipped.max(), at_once):
            steps = np.arange(start, min(start + at_once, skipped.max()))[:, None]
            self.episodes.sample(np.where(steps < skipped, steps % belief.n_alternatives, -1))
        self._paid = self.episodes.goal.chance(belief) * (skipped > 0)
        self._patience = self._stopping.patience(belief)

    def require_reset(self) -> None:
        if not self._running:
            raise ResetNeeded("call reset() before step() or render()")

    def step(self, actions: Ints, some_ended: bool = False) -> Outcome | None:
        """Take checked actions of shape (1, episodes). None: no reward is due, and none ended.

        With `some_ended`, episodes that have ended sit the step out.
        """
        if self._patience <= 0:
            self.require_reset()
            if not some_ended:
                raise ResetNeeded("step() was called after the episode ended: call reset() first")
            actions = np.where(self._stopping.reached(self.episodes.belief), -1, actions)
        self.episodes.sample(actions)
        self._patience -= 1
        if self._patience <= 0:
            return self._ending(actions[0] >= 0)
        if self.reward == "shaped":
            return Outcome(self._pay_progress(), np.zeros(self.n_copies, dtype=bool), {})
        return None

    def _ending(self, played: Bools) -> Outcome:
        """The outcome of a step on which episodes may have ended."""
        episodes, belief = self.episodes, self.episodes.belief
        ended, selected = self._stopping.reached(belief) & played, episodes.select()
        info: dict[str, Any] = {"selected": selected, "designs": episodes.instances.labels}
        if episodes.world.knows_truth:
            info["true_means"] = self.scenario.sign * episodes.instances.true_means
            info["opportunity_cost"] = episodes.loss(selected)
            info["is_success"] = episodes.score(selected) == 1

        if self.reward == "shaped":
            rewards = self._pay_progress(np.where(ended, selected, belief.leaders()[0])) * played
        elif self.reward == "opportunity_cost":
            rewards = 0 - info["opportunity_cost"] * ended
        else:
            rewards = episodes.score(selected, self.reward == "posterior") * ended
        if not ended.any():
            return Outcome(rewards, ended, {})
        self.ended_belief = belief.take(np.flatnonzero(ended))
        return Outcome(rewards, ended, {key: value[ended] for key, value in info.items()})

    def _pay_progress(self, selected: Ints | None = None) -> Floats:
        """The shaped reward: what the chance of a right selection has gained."""
        before, self._paid = self._paid, self.episodes.goal.chance(self.episodes.belief, selected)
        return self._paid - before


def split_info(info: dict[str, Any]) -> list[dict[str, Any]]:
    """An outcome's info as one dict for each episode that ended, with Python scalars."""
    columns = [values.tolist() if values.ndim == 1 else values for values in info.values()]
    return [dict(zip(info, row, strict=True)) for row in zip(*columns, strict=True)]
