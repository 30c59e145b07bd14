"""The environment's own observation."""

import numpy as np

from rs_agents.encoders.base import Encoder
from rs_gym import Belief
from rs_gym._support import Floats


class Raw(Encoder):
    names = ("sample_mean", "sample_var", "posterior_mean", "posterior_var")
    sees_remaining = True

    def features(self, belief: Belief) -> Floats:
        return belief.flat_observations()[: -belief.n_episodes].reshape(-1, *belief.mask.T.shape)

    def _padding(self, features: Floats, belief: Belief) -> Floats:
        """The worst, three standard deviations further behind."""
        sample_mean, sample_var, mean, var = super()._padding(features, belief)
        return np.stack([sample_mean - 3 * np.sqrt(var), sample_var, mean - 3 * np.sqrt(var), var])
