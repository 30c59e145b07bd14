"""Copies of an environment: one episode after another, with their rewards and infos."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from rs_gym._support import Bools, Floats, Ints, Keys, checks, randomness
from rs_gym.beliefs.base import Belief, check_batch_size
from rs_gym.envs import observations
from rs_gym.envs.upcoming import Upcoming
from rs_gym.episodes import Episodes
from rs_gym.family import Family, begin_together
from rs_gym.playing import Playing
from rs_gym.scenario import Scenario, make_scenario
from rs_gym.stopping import Budget
from rs_gym.worlds.simulator import Simulator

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
        usual_reward: That of a step which has no outcome: less than 0 if samples have a cost.
        stopped: The copies whose last action was to stop.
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
        self._can_stop, self._stop = problem.sample_cost is not None, problem.n_alternatives
        self.usual_reward = 0.0 - (problem.sample_cost or 0.0)
        self.stopped = self._none = np.zeros(n_copies, dtype=bool)
        self._over: Bools | None = ~self._none  # the copies that await a reset
        self._upcoming: Upcoming | None = None
        if self.family is not None:
            self._show(scenario)
        elif self._can_stop and not isinstance(scenario.world, Simulator):  # its runs are paid for
            self._upcoming = Upcoming(scenario, n_copies)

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
        """Those that sampled."""
        return self._at_start - self.episodes.belief.remaining

    def seed(self, seeds: list[int | None]) -> None:
        """Start these copies' sequences of episodes again. None leaves a copy's as it is."""
        checked = {e: checks.seed(seed) for e, seed in enumerate(seeds) if seed is not None}
        self._seeds[list(checked)] = np.array(list(checked.values()), np.uint64)
        self._started[list(checked)] = 0
        if checked:
            self.generator = None
            if self._upcoming is not None:
                self._upcoming.forget()

    def reset(self, which: Bools | None = None) -> None:
        """Begin the next episode of every copy, or of those marked."""
        rows = np.arange(self.n_copies) if which is None else which.nonzero()[0]
        if rows.size < self.n_copies:
            self.require_reset()
        # A copy that was just seeded may be seeded again, so nothing is begun ahead for it.
        if self._upcoming is not None and self.generator is None and self._started[rows[0]]:
            sources = self._upcoming.slots(rows, self._seeds, self._started)
            begun = self._upcoming.episodes
        else:
            begun, sources = self._begin(rows), None
        if rows.size == self.n_copies:
            self.episodes = begun if sources is None else begun.take(sources)
            self._playing.belief, self._running, self._over = self.episodes.belief, True, None
        else:
            self.episodes.put(rows, begun, np.arange(rows.size) if sources is None else sources)
            if self._over is not None:
                self._over[rows] = False
                self._over = self._over if self._over.any() else None
        self._started[rows] += 1
        self._paid[rows] = 0
        self._count_steps_from_here(rows)

    def _count_steps_from_here(self, rows: Ints | slice) -> None:
        belief = self.episodes.belief
        self._at_start[rows] = belief.remaining[rows]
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
        if self._can_stop:  # copies then drift apart by themselves
            return
        belief = self.episodes.belief
        skipped = (belief.remaining * np.arange(self.n_copies) // self.n_copies).astype(int)
        at_once = max(2**20 // self.n_copies, 1)
        for start in range(0, skipped.max(), at_once):
            steps = np.arange(start, min(start + at_once, skipped.max()))[:, None]
            self.episodes.sample(np.where(steps < skipped, steps % belief.n_alternatives, -1))
        if self.reward == "shaped":
            self._paid = self.episodes.goal.chance(belief) * (skipped > 0)
        self._count_steps_from_here(slice(None))

    def require_reset(self) -> None:
        if not self._running:
            raise ResetNeeded("call reset() before step() or render()")

    def step(self, actions: Ints, some_ended: bool = False) -> Outcome | None:
        """Take checked actions of shape (1, episodes). None: all get `usual_reward`, and go on.

        With `some_ended`, episodes that have ended sit the step out.
        """
        stopped = self._none
        if self._over is not None:
            self.require_reset()
            if not some_ended:
                raise ResetNeeded("step() was called after the episode ended: call reset() first")
            actions = np.where(self._over, -1, actions)
        if self._can_stop and not checks.all_below(actions[0], self._stop):
            stopped = actions[0] == self._stop
            actions = np.where(stopped, -1, actions)
        self.episodes.sample(actions)
        self._patience -= 1
        if self._patience <= 0 or self._over is not None or stopped is not self._none:
            self.stopped = stopped
            return self._ending(actions[0] >= 0)
        if self.reward == "shaped":
            none = self._none
            return Outcome(self._pay_progress() + self.usual_reward, none.copy(), none.copy(), {})
        return None

    def _ending(self, sampled: Bools) -> Outcome:
        """The outcome of a step on which episodes may have ended."""
        belief, played = self.episodes.belief, sampled | self.stopped
        terminated = (self._stopping.reached(belief) & sampled) | self.stopped
        truncated = np.zeros(self.n_copies, dtype=bool)
        if self._step_limit is not None:
            truncated = (self.steps_taken + self.stopped >= self._step_limit) & played
        rewards = 0.0 + self.usual_reward * sampled
        if self.reward == "shaped":
            rewards += self._pay_progress() * played
        info: dict[str, Any] = {}
        ended, rows = terminated | truncated, terminated.nonzero()[0]
        if rows.size:
            final = self.episodes.take(rows)
            self.ended_belief = final.belief
            last_rewards, info = self._settle(final, rows)
            rewards[rows] += last_rewards
        if self._step_limit is not None and truncated.any():
            self.ended_belief = belief.take(ended.nonzero()[0])
        elif not rows.size:
            return Outcome(rewards, terminated, truncated, info)
        self._over = ended.copy() if self._over is None else self._over | ended
        return Outcome(rewards, terminated, truncated, info, ended)

    def _settle(self, final: Episodes, rows: Ints) -> tuple[Floats, dict[str, Any]]:
        """What terminated episodes are still due, and their info."""
        selected = final.select()
        info: dict[str, Any] = {"selected": selected, "designs": final.instances.labels}
        if final.world.knows_truth:
            info["true_means"] = self.scenario.sign * final.instances.true_means
            info["opportunity_cost"] = final.loss(selected)
            info["is_success"] = final.goal.is_met(final.instances.true_means, selected)

        if self.reward == "correct":
            due = info["is_success"]
        elif self.reward == "opportunity_cost":
            due = -info["opportunity_cost"]
        else:
            due = final.score(selected, by_posterior=True) - self._paid[rows]
        if self._can_stop:
            info["samples"] = final.instances.taken.sum(axis=1).astype(np.int64)
            warm_up = info["samples"] - (self._at_start[rows] - final.belief.remaining)
            due = due + self.usual_reward * warm_up
        return due, info

    def _pay_progress(self) -> Floats:
        """The shaped reward: what the chance of a right selection has gained."""
        before, self._paid = self._paid, self.episodes.goal.chance(self.episodes.belief)
        return self._paid - before


def split_info(info: dict[str, Any]) -> list[dict[str, Any]]:
    """An outcome's info as one dict for each episode that ended, with Python scalars."""
    columns = [values.tolist() if values.ndim == 1 else values for values in info.values()]
    return [dict(zip(info, row, strict=True)) for row in zip(*columns, strict=True)]
