"""The learned stop: a small network that corrects the default rule, from a summary of the state."""

import math
from typing import Any

import numpy as np
from scipy.special import ndtr

from rs_agents.alpharank.network import Activation, Weights, relu
from rs_agents.boundary import boundary
from rs_agents.worth import worth
from rs_gym import Belief
from rs_gym._support import Floats

_WIDTH, _N_SUMMARIES = 32, 16
SHAPES = {
    "stop_embed": (_N_SUMMARIES, _WIDTH),
    "stop_mix": (_WIDTH, _WIDTH),
    "stop_out": (_WIDTH, 1),
}


def stop_inputs(belief: Belief) -> Floats:
    """Of shape (episodes, summaries). The first is the default rule's ln(cost/worth), bounded."""
    near, cost, mask = boundary(belief), max(belief.sample_cost or 0.0, 1e-300), belief.mask.T
    var, noise = belief.posterior_var.T, belief.noise_var.T
    z, outside = np.minimum(near.z, 8), mask & ~near.inside
    least_z, size, spent = z.min(axis=0), mask.sum(axis=0), (belief.counts.T * mask).sum(axis=0)
    weights = np.exp((least_z**2 - z**2) / 2) * mask
    shares = var / (var + noise) * var / (var + near.opposite_var)  # as in `worth`

    def typical(values: Floats) -> Floats:
        return np.asarray((weights * values).sum(axis=0) / weights.sum(axis=0))

    share = typical(shares) + 1e-12
    summaries = {
        "default_rule": np.clip(np.log(cost / (worth(belief, near) + 1e-300)), -8, 8),
        "one": 1.0,
        "least_z": least_z - 1,
        "rivals": np.log((weights * outside).sum(axis=0) + 1e-3),
        "leaders": np.log((weights * near.inside).sum(axis=0)),
        "doubts": np.log((ndtr(-z) * mask).sum(axis=0) + 0.01),
        "share_over_cost": np.clip(np.log(share / cost), -4, 12) / 2 - 1,
        "share": np.log(share) / 2 + 2,
        "reach": np.clip(np.log(share * np.maximum(belief.remaining, 1)), -6, 3) / 2,
        "size": np.log(size) / 2 - 1,
        "top": math.log(belief.top),
        "prior_share": typical(var * belief.prior_precision.T),
        "prior_is_flat": typical(belief.prior_precision.T == 0),
        "is_bernoulli": belief.outcomes == "bernoulli",
        "noise_doubt": 0.0 if belief.noise_known else typical(2 / np.sqrt(belief.counts.T + 2)),
        "outlay": np.clip(np.log(cost * (spent + 1)), -8, 0) / 2 + 1.5,
    }
    return np.stack(np.broadcast_arrays(*summaries.values()), axis=1, dtype=np.float32)


def stop_logit(weights: Weights, inputs: Any, activate: Activation = relu) -> Any:
    """Positive to stop. With `stop_out` at 0, it is the default rule."""
    hidden = activate(activate(inputs @ weights["stop_embed"]) @ weights["stop_mix"])
    return inputs[:, 0] + (hidden @ weights["stop_out"])[:, 0]
