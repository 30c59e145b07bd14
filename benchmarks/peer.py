"""sim-tools' OCBA, on the very samples that `evaluate` gives our agents."""

import warnings

import numpy as np
from sim_tools.ovs.fixed_budget import OCBA

from rs_gym._support.randomness import numbers_for_testing
from rs_gym.goals import THE_BEST


class Model:
    def __init__(self, outputs):
        self.outputs = [iter(column) for column in outputs.T.tolist()]
        self.samples = 0

    def register_observer(self, observer):
        self.observer = observer

    def simulate(self, design):
        self.samples += 1
        self.observer.feedback(self, design, next(self.outputs[design]))


def ocba_solver(outputs, budget, batch=10, minimize=False):
    """`outputs` has a row for each replication."""
    # It miscounts the variance of negative outputs, so it is given positive ones.
    model = Model(outputs - min(outputs.min() - 1, 0))
    n = outputs.shape[1]
    return OCBA(model, n, budget, batch, n_0=5, obj="min" if minimize else "max")


def episode_outputs(scenario, episodes, seed, rows):
    """Each episode's instance, and the first `rows` samples of each design."""
    n = scenario.problem.n_alternatives
    everything = np.tile(np.arange(n), rows)[:, None]
    for number in numbers_for_testing(range(episodes)):
        instances = scenario.instances(np.array([seed], np.uint64), np.array([number]))
        yield instances, scenario.sign * scenario.world.draw(instances, everything).reshape(-1, n)


def ocba_costs(scenario, episodes, seed):
    """Each episode's opportunity cost."""
    n, budget = scenario.problem.n_alternatives, scenario.problem.budget
    costs, drawn = (
        np.empty(episodes),
        episode_outputs(scenario, episodes, seed, budget - 5 * (n - 1)),
    )
    for episode, (instances, outputs) in enumerate(drawn):
        with warnings.catch_warnings(action="ignore"):
            selected = ocba_solver(outputs, budget, minimize=scenario.minimize).solve()
        costs[episode] = THE_BEST.loss(instances.true_means, np.array([selected]))[0]
    return costs
