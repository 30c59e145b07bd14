"""From the evidence to what it implies: a small network that stands in for the posterior.

It was trained on made-up studies of many kinds, with the truth as its target. So it has learned how
far to trust a gap when outputs are skewed, discrete, rare or unequally noisy. It judges each rival
beside the leader, with the same weights. The forward pass runs on numpy and on torch alike.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rs_agents.alpharank.network import Activation, Weights, relu
from rs_agents.alpharank.weights import load_arrays
from rs_agents.study.model.evidence import N_OWN, N_SHARED, Evidence
from rs_gym._support import Floats

SHIPPED = Path(__file__).with_name("weights.safetensors")
FORMAT, VERSION = "rs-gym study weights", 1
_WIDE, _NARROW = 64, 32
_DESIGNS_PER_PASS = 2048  # so that the layers stay in the cache


class Verdicts(NamedTuple):
    """Logarithms, for each rival.

    Attributes:
        upset: The odds that it is the best, by more than delta, to the leader's being right.
        gain: Its expected lead over the leader, or 0 where it has none, in standard errors.
        reach: The standard errors around its gap that hold the true one 19 times in 20.
    """

    upset: Any
    gain: Any
    reach: Any


SHAPES = {
    "study": (N_SHARED, _NARROW),
    "study_bias": (_NARROW,),
    "context": (_NARROW, _WIDE),
    "own": (N_OWN, _WIDE),
    "own_bias": (_WIDE,),
    "hidden": (_WIDE, _NARROW),
    "hidden_bias": (_NARROW,),
    "verdicts": (_NARROW, len(Verdicts._fields)),
    "verdicts_bias": (len(Verdicts._fields),),
}


@cache
def shipped_weights() -> Weights:
    return load_arrays(SHIPPED, FORMAT, VERSION)[0]


def forward(weights: Weights, own: Any, shared: Any, activate: Activation = relu) -> Any:
    """Shape (episodes, designs, verdicts)."""
    context = activate(shared @ weights["study"] + weights["study_bias"]) @ weights["context"]
    hidden = (own.reshape(-1, N_OWN) @ weights["own"]).reshape(len(own), -1, _WIDE)
    hidden += (context + weights["own_bias"])[:, None]
    hidden = activate(hidden).reshape(-1, _WIDE) @ weights["hidden"] + weights["hidden_bias"]
    verdicts = activate(hidden) @ weights["verdicts"] + weights["verdicts_bias"]
    return verdicts.reshape(len(own), -1, len(Verdicts._fields))


def judge(evidence: Evidence, weights: Weights) -> Floats:
    """`forward`, a part at a time."""
    own, shared = evidence.own, evidence.shared
    n_episodes, n_designs, _ = own.shape
    verdicts = np.empty((n_episodes, n_designs, len(Verdicts._fields)), np.float32)
    step = max(_DESIGNS_PER_PASS // n_designs, 1)
    for e in range(0, n_episodes, step):
        for i in range(0, n_designs, _DESIGNS_PER_PASS):
            part = slice(e, e + step), slice(i, i + _DESIGNS_PER_PASS)
            verdicts[part] = forward(weights, own[part], shared[part[0]])
    return verdicts
