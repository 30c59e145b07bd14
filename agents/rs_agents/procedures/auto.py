"""The default: `race` if neither prior nor noise is known, and otherwise AlphaRank or `screen`."""

from rs_agents.procedures.screen import Screen
from rs_gym import Problem

_MOST_WITHOUT_SCREENING = 300


class Auto(Screen):
    name = "auto"

    def __init__(self, problem: Problem):
        super().__init__(problem)
        if problem.n_alternatives <= _MOST_WITHOUT_SCREENING:
            self.finalists = _MOST_WITHOUT_SCREENING
