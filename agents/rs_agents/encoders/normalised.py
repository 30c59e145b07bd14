"""The published network's inputs: the observation in units of the episode's own spread."""

import numpy as np

from rs_agents.encoders.base import Encoder, ranks
from rs_agents.encoders.raw import Raw
from rs_gym import Belief
from rs_gym._support import Floats


class Normalised(Encoder):
    names = (*Raw.names, "inverse_rank", "gap", "present")
    sees_remaining = True

    def features(self, belief: Belief) -> Floats:
        mask = belief.mask.T
        mean, var, noise = belief.posterior_mean.T, belief.posterior_var.T, belief.noise_var.T
        size = mask.sum(axis=0)
        top_mean = belief.leaders()[1]
        centre = (mean * mask).sum(axis=0) / size
        typical_var = (var * mask).sum(axis=0) / size
        typical_noise = (noise * mask).sum(axis=0) / size
        shown_var = belief.sample_var.T if belief.noise_known else noise
        spread = np.sqrt(((mean - centre) ** 2 * mask).sum(axis=0) / size + 1e-4 * typical_var)
        features = {
            "sample_mean": (belief.sample_mean.T - centre) / np.sqrt(typical_noise) / 2,
            "sample_var": np.log1p(shown_var / typical_noise) / 2,
            "posterior_mean": (mean - centre) / spread,
            "posterior_var": 2 * np.log(var / typical_var),
            "inverse_rank": 2 / (1 + ranks(belief)),
            "gap": np.log1p(np.abs(top_mean - mean) / np.sqrt(var)),
            "present": mask,
        }
        return np.stack([features[name] for name in self.names])

    def _padding(self, features: Floats, belief: Belief) -> Floats:
        return np.zeros_like(features[:, 0])
