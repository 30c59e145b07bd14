"""AOAP for the top m (Zhang, Peng, Zhang and Zhou, 2023).

A state's value is the least (mᵢ − mⱼ)²/(vᵢ + vⱼ) over i that lead and j that do not. Sample the
alternative whose smaller variance would raise it most. Only the two of the least pair can raise it.
"""

import numpy as np

from rs_agents.argmax import largest
from rs_agents.boundary import FAR, boundary
from rs_agents.rules.base import Rule
from rs_gym import Belief
from rs_gym._support import Ints


class AOAm(Rule):
    name = "aoam"
    serves_top = True

    def allocate(self, belief: Belief) -> Ints:
        mean, var, noise = belief.posterior_mean.T, belief.posterior_var.T, belief.noise_var.T
        near, episodes = boundary(belief), np.arange(belief.n_episodes)
        sides = near.inside, belief.mask.T & ~near.inside
        nearest, values = [], []
        for own, other in (sides, sides[::-1]):
            cells = largest(np.where(near.z > 0, -near.z, var), own), episodes
            after = var[cells] * noise[cells] / (var[cells] + noise[cells])
            gaps = (mean - mean[cells]) ** 2
            ratios = np.where(other, gaps / (after + var), np.where(own, near.z**2, FAR))
            ratios[cells] = FAR
            nearest.append(cells[0])
            values.append(ratios.min(axis=0))
        # Among exact ties no one sample raises the value, so the less certain goes first.
        less_certain = var[nearest[0], episodes] >= var[nearest[1], episodes]
        leading = np.where(near.z[nearest[0], episodes] > 0, values[0] >= values[1], less_certain)
        return np.where(leading | ~sides[1].any(axis=0), *nearest)
