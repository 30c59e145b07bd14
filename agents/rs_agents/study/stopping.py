"""Stopping a study before its budget is spent."""

import numpy as np

from rs_gym import Belief
from rs_gym._support import Bools, checks
from rs_gym.goals import Goal
from rs_gym.stopping import Stopping

_LEAST_SAMPLES = 3  # a design, on average
_GROWTH = 0.03  # of the samples, between checks
# Repeated checks catch the model at its most wrong, so the odds must be this much higher.
_MARGIN = 1.6
# The more so while the noise is known from few runs: the margin doubles at this many of the leader.
_FEW_RUNS = 14


class Confident(Stopping):
    """`stop_at`: stop once the chance of meeting the goal is safely above `level`."""

    def __init__(self, goal: Goal, level: float):
        self.goal, self.level = goal, checks.real_number("stop_at", level, 0, 1)

    def reached(self, belief: Belief) -> Bools:
        ready = belief.counts.mean(axis=1) >= _LEAST_SAMPLES
        if not ready.any():
            return ready
        selected = self.goal.select(belief, np.zeros(belief.n_episodes))
        chance = self.goal.chance(belief, selected)
        margin = _MARGIN * 2 ** (_FEW_RUNS / np.maximum(belief.counts.max(axis=1), 1))
        return ready & (chance * (1 - self.level) >= margin * self.level * (1 - chance))

    def patience(self, belief: Belief) -> int:
        return int(_GROWTH * belief.counts.sum(axis=1).min()) + 1
