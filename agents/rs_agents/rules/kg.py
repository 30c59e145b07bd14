"""The knowledge gradient (Frazier, Powell and Dayanik, 2008).

Sample argmax tᵢ f(−gᵢ/tᵢ), where tᵢ = vᵢ/√(vᵢ + sᵢ²) is the standard deviation of the step in mᵢ,
gᵢ = |mᵢ − max_{j≠i} mⱼ| and f(z) = z Φ(z) + φ(z). f underflows, so values are compared as
log(t f(−z)/φ(z)) − z²/2.
"""

import math

import numpy as np

from rs_agents.argmax import largest
from rs_agents.rules.base import Rule
from rs_gym import Belief
from rs_gym._support import Bools, Floats, Ints, batch_kernel, inlined
from rs_gym._support.vectormath import log
from rs_gym.beliefs.leading import Leaders


@inlined
def _loss_over_density(z: float) -> float:
    """f(−z)/φ(z) for z ≥ 0: a rational least-squares fit, with relative error below 2e-9."""
    p = 0.104982214986 + z * (0.0166692526385 + z * 0.00132951410102)
    p = 1 + z * (0.889551808201 + z * (0.395237340796 + z * p))
    q = 0.445233376111 + z * (0.108970986548 + z * (0.0166692509342 + z * 0.00132951410303))
    q = 1 + z * (2.14286601159 + z * (2.0809203966 + z * (1.19682798426 + z * q)))
    return p / q


@batch_kernel
def log_gradients(
    mean: Floats, var: Floats, noise: Floats, mask: Bools, leaders: Leaders, n_episodes: int = 1
) -> Floats:
    n_alternatives, (leader, top_mean, _) = len(mean), leaders
    second_mean = np.full(n_episodes, -np.inf)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            rival = mask[i, e] & (i != leader[e])
            second_mean[e] = max(second_mean[e], mean[i, e] if rival else -np.inf)

    values = np.empty_like(mean)
    for i in range(n_alternatives):
        for e in range(n_episodes):
            step = var[i, e] / math.sqrt(var[i, e] + noise[i, e])
            z = min((top_mean[e] - min(mean[i, e], second_mean[e])) / step, 1e30)
            values[i, e] = log(step * _loss_over_density(z)) - 0.5 * z * z
    return values


class KG(Rule):
    name = "kg"

    def allocate(self, belief: Belief) -> Ints:
        mean, var, mask = belief.posterior_mean.T, belief.posterior_var.T, belief.mask.T
        return largest(log_gradients(mean, var, belief.noise_var.T, mask, belief.leaders()), mask)
