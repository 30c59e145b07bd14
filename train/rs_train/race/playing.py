"""Racing on a study's table, with the truth at hand to learn from."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from rs_agents.alpharank.network import Weights
from rs_agents.procedures.race import Race
from rs_gym import Scenario, make_scenario
from rs_gym._support import Floats, Ints
from rs_gym.episodes import Episodes
from rs_gym.goals import THE_BEST
from rs_train.race.studies import draw_study, log_uniform

Draw = Callable[[Generator], Scenario]


def scenario_of(table: Floats, budget: int) -> Scenario:
    """The noise is named only to allow a warm-up of one run. The race never reads it."""
    return make_scenario(replications=table, budget=budget, n0=1, noise_var=1.0)


def draw_scenario(rng: Generator, most_designs: int, most_runs: int) -> Scenario:
    n = round(log_uniform(rng, 2, 12) if rng.random() < 0.25 else log_uniform(rng, 8, most_designs))
    table = draw_study(rng, round(log_uniform(rng, 100, min(3000, 3e5 / n + 100))), n)
    return scenario_of(table, round(n * log_uniform(rng, 2.5, min(max(most_runs / n, 10), 600))))


def race(scenario: Scenario, weights: Weights, seed: int, numbers: Ints) -> Iterator[Episodes]:
    """The episodes before each fit, and at the end."""
    procedure = Race(scenario.problem)
    procedure.weights = weights
    prior = procedure.prior(scenario.problem, len(numbers))
    episodes = Episodes.begin(scenario, seed, np.asarray(numbers), THE_BEST, None, prior)
    yield episodes
    while episodes.belief.remaining[0]:
        episodes.sample(procedure.ask(episodes.belief))
        yield episodes
