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
# A product this small stays on one thread. BLAS's others would fight the simulator for its cores.
_DESIGNS_PER_PRODUCT = 64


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


def _context(weights: Weights, shared: Any, activate: Activation) -> Any:
    study = activate(shared @ weights["study"] + weights["study_bias"])
    return study @ weights["context"] + weights["own_bias"]


def _verdicts(weights: Weights, own: Any, context: Any, activate: Activation) -> Any:
    hidden = own @ weights["own"]
    hidden += context
    hidden = activate(hidden) @ weights["hidden"] + weights["hidden_bias"]
    return activate(hidden) @ weights["verdicts"] + weights["verdicts_bias"]


def forward(weights: Weights, own: Any, shared: Any, activate: Activation = relu) -> Any:
    """Shape (episodes, designs, verdicts)."""
    return _verdicts(weights, own, _context(weights, shared, activate)[:, None], activate)


def judge(evidence: Evidence, weights: Weights) -> Floats:
    """`forward`, a part at a time."""
    n_episodes, n_designs, _ = evidence.own.shape
    if n_episodes == 1 and n_designs <= _DESIGNS_PER_PRODUCT:
        return np.asarray(forward(weights, evidence.own, evidence.shared))
    own, contexts = evidence.own.reshape(-1, N_OWN), _context(weights, evidence.shared, relu)
    verdicts = np.empty((len(own), len(Verdicts._fields)), np.float32)
    for start in range(0, len(own), _DESIGNS_PER_PASS):
        size = min(len(own) - start, _DESIGNS_PER_PASS)
        padded = np.arange(start, start + size + -size % _DESIGNS_PER_PRODUCT)
        rows = np.minimum(padded, len(own) - 1).reshape(-1, _DESIGNS_PER_PRODUCT)
        part = _verdicts(weights, own.take(rows, 0), contexts.take(rows // n_designs, 0), relu)
        verdicts[start : start + size] = part.reshape(rows.size, -1)[:size]
    return verdicts.reshape(n_episodes, n_designs, -1)
