"""Copies of an environment: one episode after another, with their rewards and infos."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from rs_gym._support import Bools, Floats, Ints, Keys, checks, randomness
from rs_gym.beliefs.base import Belief, check_batch_size
from rs_gym.envs import observations
from rs_gym.episodes import Episodes
from rs_gym.family import Family, begin_together
from rs_gym.playing import Playing
from rs_gym.scenario import Scenario, make_scenario
from rs_gym.stopping import Budget

REWARDS = ("correct", "posterior", "shaped", "opportunity_cost")


class Outcome(NamedTuple):
    """What a step gave.

    Attributes:
        info: That of the terminated episodes, as arrays with a row for each.
        ended: Terminated, truncated or both. None if no episode is.
    """

    rewards: Floats
    terminated: Bools
    truncated: Bools
    info: dict[str, Any]
    ended: Bools | None = None


class Copies:
    """Copies that step together. Call `seed` and `reset` before `step`.

    Attributes:
        scenario: With a family, that of the first copy's episode.
        ended_belief: The final beliefs of the episodes that ended last.
        generator: If there is one, each new episode draws its seed from it.
    """

    episodes: Episodes
    ended_belief: Belief

    def __init__(
        self,
        world: Scenario | Family,
        n_copies: int,
        reward: str,
        dtype: Any = np.float64,
        max_episode_steps: int | None = None,
    ):
        self.dtype = observations.checked_dtype(dtype)
        self._narrows = self.dtype is np.float32
        self._step_limit: int | None = None
        if max_episode_steps not in (None, -1):  # −1 is gym.make's word for no limit
            self._step_limit = checks.whole_number("max_episode_steps", max_episode_steps, 1)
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
        self._at_start: Floats = np.zeros(n_copies)  # samples left before an episode's first step
        self.generator: np.random.Generator | None = None
        self._running = False
        self._stopping, self._patience = Budget(), 0
        self._playing = Playing(self._at_start)
        if self.family is not None:
            self._show(scenario)

    def _show(self, drawn: Scenario) -> None:
        self.scenario = replace(drawn, problem=drawn.problem.played_in(self._playing))

    def observation_space(self) -> spaces.Space[Any]:
        n, most = self.scenario.problem.n_alternatives, self.scenario.problem.steps
        if self.family is not None:
            most = round(n * max(self.family.samples_each[1], 3))
        return observations.observation_space(n, most, self.dtype)

    def flat_observations(self) -> Floats:
        flat = self.episodes.belief.flat_observations()
        return observations.as_float32(flat) if self._narrows else flat

    def observations(self) -> Floats:
        return self.flat_observations().reshape(-1, self.n_copies).T

    @property
    def steps_taken(self) -> Floats:
        return self._at_start - self.episodes.belief.remaining

    def seed(self, seeds: list[int | None]) -> None:
        """Start these copies' sequences of episodes again. None leaves a copy's as it is."""
        checked = {e: checks.seed(seed) for e, seed in enumerate(seeds) if seed is not None}
        self._seeds[list(checked)] = np.array(list(checked.values()), np.uint64)
        self._started[list(checked)] = 0
        if checked:
            self.generator = None

    def reset(self, which: Bools | None = None) -> None:
        """Begin the next episode of every copy, or of those marked."""
        if which is None or which.all():
            self.episodes = self._begin(np.arange(self.n_copies))
            self._playing.belief = self.episodes.belief
            self._running, which = True, np.ones(self.n_copies, dtype=bool)
        else:
            self.require_reset()
            rows = np.flatnonzero(which)
            self.episodes.put(rows, self._begin(rows))
        self._started += which
        self._paid *= ~which
        self._count_steps_from_here(which)

    def _count_steps_from_here(self, which: Bools | bool) -> None:
        belief = self.episodes.belief
        np.copyto(self._at_start, belief.remaining, where=which)
        self._patience = self._stopping.patience(belief)
        if self._step_limit is not None:
            self._patience = min(self._patience, self._step_limit - int(self.steps_taken.max()))

    def _begin(self, rows: Ints) -> Episodes:
        if self.generator is not None:
            self._seeds[rows] = self.generator.integers(2**64, size=len(rows), dtype="uint64")
            self._started[rows] = 0
        seeds, numbers = self._seeds[rows], self._started[rows]
        if self.family is None:
            return Episodes.begin(self.scenario, seeds, numbers)
        rngs = map(np.random.default_rng, zip(seeds.tolist(), numbers.tolist(), strict=True))
        drawn = list(map(self.family.draw_arguments, rngs))
        if rows[0] == 0:
            self._show(make_scenario(**drawn[0]))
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
        self._count_steps_from_here(True)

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
            ended = self._stopping.reached(self.episodes.belief) | self._at_limit()
            actions = np.where(ended, -1, actions)
        self.episodes.sample(actions)
        self._patience -= 1
        if self._patience <= 0:
            return self._ending(actions[0] >= 0)
        if self.reward == "shaped":
            n = self.n_copies
            return Outcome(self._pay_progress(), np.zeros(n, bool), np.zeros(n, bool), {})
        return None

    def _at_limit(self) -> Bools:
        if self._step_limit is None:
            return np.zeros(self.n_copies, dtype=bool)
        return self.steps_taken >= self._step_limit

    def _ending(self, played: Bools) -> Outcome:
        """The outcome of a step on which episodes may have ended."""
        episodes, belief = self.episodes, self.episodes.belief
        terminated, selected = self._stopping.reached(belief) & played, episodes.select()
        info: dict[str, Any] = {"selected": selected, "designs": episodes.instances.labels}
        if episodes.world.knows_truth:
            info["true_means"] = self.scenario.sign * episodes.instances.true_means
            info["opportunity_cost"] = episodes.loss(selected)
            info["is_success"] = episodes.score(selected) == 1

        if self.reward == "shaped":
            rewards = (
                self._pay_progress(np.where(terminated, selected, belief.leaders()[0])) * played
            )
        elif self.reward == "opportunity_cost":
            rewards = 0 - info["opportunity_cost"] * terminated
        else:
            rewards = episodes.score(selected, self.reward == "posterior") * terminated
        truncated = self._at_limit() & played
        if not (ended := terminated | truncated).any():
            return Outcome(rewards, terminated, truncated, {})
        self.ended_belief = belief.take(np.flatnonzero(ended))
        info = {key: value[terminated] for key, value in info.items()} if terminated.any() else {}
        return Outcome(rewards, terminated, truncated, info, ended)

    def _pay_progress(self, selected: Ints | None = None) -> Floats:
        """The shaped reward: what the chance of a right selection has gained."""
        before, self._paid = self._paid, self.episodes.goal.chance(self.episodes.belief, selected)
        return self._paid - before


def split_info(info: dict[str, Any]) -> list[dict[str, Any]]:
    """An outcome's info as one dict for each episode that ended, with Python scalars."""
    columns = [values.tolist() if values.ndim == 1 else values for values in info.values()]
    return [dict(zip(info, row, strict=True)) for row in zip(*columns, strict=True)]
