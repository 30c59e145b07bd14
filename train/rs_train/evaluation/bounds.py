"""The most PCS that any agent can have on a scenario. A score above it is a leak or a bug."""

import math

import numpy as np
from scipy.special import log_ndtr, ndtr

from rs_agents.exact.optimal import Optimal
from rs_gym import Scenario


def optimum(scenario: Scenario) -> float | None:
    """The optimal policy's PCS, or None where it cannot be solved."""
    if not scenario.belief_is_exact:
        return None
    try:
        return Optimal(scenario.problem).pcs
    except ValueError, MemoryError:  # a column of a report is not worth losing the report for
        return None


def ceiling(scenario: Scenario) -> float | None:
    """E Φ(Δ √T′ / (2s)), or None unless all alternatives have the same true prior and known noise.

    It is the PCS of an agent that is told everything except which of the top two is which. Δ is
    the gap between their means, and T′ the budget less the others' warm-up.
    """
    from scipy.integrate import simpson  # slow to import, and only a report needs it

    problem, n = scenario.problem, scenario.problem.n_alternatives
    known = [np.asarray(x) for x in (problem.prior_mean, problem.prior_var, problem.noise_var)]
    if n < 2 or not scenario.belief_is_exact or any(np.ptp(x) for x in known):
        return None
    sharpness = (
        math.sqrt((problem.budget - (n - 2) * problem.n0) * np.mean(known[1] / known[2])) / 2
    )
    # In prior standard deviations: the second best mean, and the gaps at which an error can happen.
    second = np.linspace(-7, 8, 601)[:, None]
    gap = np.linspace(0, 8 / max(sharpness, 0.8), 401)
    log_density = (n - 2) * log_ndtr(second) - (second**2 + (second + gap) ** 2) / 2
    density = n * (n - 1) / (2 * math.pi) * simpson(np.exp(log_density), x=second[:, 0], axis=0)
    return float(1 - simpson(density * ndtr(-sharpness * gap), x=gap))
