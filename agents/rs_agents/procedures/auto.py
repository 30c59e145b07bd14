"""The default for a user's own simulator: AlphaRank over all the designs, or `screen` for many."""

from rs_agents.procedures.screen import Screen
from rs_gym import Problem

_MOST_WITHOUT_SCREENING = 300


class Auto(Screen):
    name = "auto"

    def __init__(self, problem: Problem):
        super().__init__(problem)
        if problem.n_alternatives <= _MOST_WITHOUT_SCREENING:
            self.finalists = _MOST_WITHOUT_SCREENING
