"""The core of the MDP: a batch of episodes, which draws samples, learns from them, and scores.

Environments, evaluation and training all play through it. It holds the truth, so an agent is given
only its `belief`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from rs_gym._support import Floats, Ints, Keys
from rs_gym.beliefs import Belief
from rs_gym.goals import THE_BEST, Goal, goal_of
from rs_gym.scenario import Scenario
from rs_gym.worlds.base import Instances, World

Listener = Callable[[Ints, Floats], None]


@dataclass
class Episodes:
    """
    Attributes:
        listener: Is shown the alternatives and their samples, once the belief has taken them in.
    """

    world: World
    instances: Instances
    belief: Belief
    goal: Goal = THE_BEST
    listener: Listener | None = None

    @classmethod
    def begin(
        cls,
        scenario: Scenario,
        seeds: Keys | int,
        numbers: Ints | range,
        goal: Goal | None = None,
        listener: Listener | None = None,
        prior: Belief | None = None,
    ) -> Self:
        """Episode `numbers[k]` of `seeds[k]` for each k, after the warm-up. `prior` is a belief to
        keep in place of the problem's own kind."""
        problem, n_episodes = scenario.problem, len(numbers)
        belief = prior or Belief.from_problem(problem, n_episodes)
        instances = scenario.instances(np.full(n_episodes, seeds, np.uint64), np.asarray(numbers))
        episodes = cls(scenario.world, instances, belief, goal or goal_of(problem.top), listener)
        for alternatives in problem.warm_up_rounds(n_episodes):
            episodes.sample(alternatives)
        return episodes

    def sample(self, alternatives: Ints) -> None:
        """Take checked requests of shape (samples, episodes), in which −1 asks for none."""
        samples = self.world.draw(self.instances, alternatives)
        self.belief.update(alternatives, samples)
        if self.listener is not None:
            self.listener(alternatives, samples)

    def take(self, rows: Ints) -> Self:
        """A copy of these episodes."""
        return type(self)(self.world, self.instances.take(rows), self.belief.take(rows), self.goal)

    def put(self, rows: Ints, other: Episodes, sources: Ints) -> None:
        """Overwrite these episodes with episodes `sources` of `other`."""
        self.instances.put(rows, other.instances, sources)
        self.belief.put(rows, other.belief, sources)

    def select(self) -> Ints:
        return self.goal.select(self.belief, self.instances.tie_breaks())

    def score(self, selected: Ints, by_posterior: bool = False) -> Floats:
        """1 for a right selection and else 0; or the posterior probability of that."""
        if by_posterior:
            return self.goal.chance(self.belief, selected)
        return self.goal.is_met(self.instances.true_means, selected).astype(float)

    def loss(self, selected: Ints) -> Floats:
        return self.goal.loss(self.instances.true_means, selected)
