"""What policies and procedures have in common."""

import numpy as np

from rs_gym import Problem


class Agent:
    """Built from a `Problem`, and shown only beliefs or samples.

    Attributes:
        plans_for_budget: Whether it acts on the samples left. If it does not, one run gives the
            PCS at every budget.
        batch_size: The most episodes that an evaluation should play at once. A slow agent sets
            this low, so that the work still spreads over the workers.
    """

    plans_for_budget = True
    batch_size: int | None = None

    def __init__(self, problem: Problem):
        if not isinstance(problem, Problem):
            raise TypeError(
                f"an agent is built from a Problem, such as scenario.problem or "
                f"env.unwrapped.problem; got {type(problem).__name__}"
            )
        self.problem = problem

    @property
    def name(self) -> str:
        return type(self).__name__

    def reset(self, n_episodes: int, rng: np.random.Generator) -> None:
        """Begin a batch of episodes. Take all randomness from `rng`."""
