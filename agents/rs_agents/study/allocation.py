"""Which designs to run next: each has a share of the runs, and those furthest below it go first.

A rival's log share is a weighted sum of its terms. Ranks are robust where variances are not, and
the model's odds are sharp where it has runs to go on. So each weight is itself a weighted sum of
the study's contexts. The weights are learned (`rs_train.race`).
"""

from typing import Any, NamedTuple

import numpy as np

from rs_agents.study.model.evidence import OWN, SHARED
from rs_agents.study.model.posterior import Posterior
from rs_gym._support import Floats, Ints, inlined, kernel


class Terms(NamedTuple):
    """Logarithms of a rival's rank, 1 + z², runs, noise over the typical, and the model's verdicts.
    `top` is the rank's inverse, which lets the first few be treated alike."""

    rank: Any
    top: Any
    z: Any
    runs: Any
    noise: Any
    upset: Any
    gain: Any


class Contexts(NamedTuple):
    """Each runs from about −1 to 1. `crowd` is the number of designs in contention. `flat` is
    large where many designs are still close after many runs, so that ranks say little."""

    always: Any
    spent: Any
    pairing: Any
    depth: Any
    crowd: Any
    ties: Any
    flat: Any


_LEAST_SPENT = 0.25  # a budget that `stop_at` will never reach must not flatten the shares
_LEADER_BALANCE = 0.4  # OCBA gives the leader the root of the rivals' summed squares: 0.5
_LEAST_CONTESTED = 0.5  # the share of the runs that insurance leaves
_INSURANCE = 3.0  # designs' worth of equal allocation
_OF_CHANCE = 0.4  # a rival's least share, for its chance of being the best


def shares(posterior: Posterior, spent: float, weights: Floats) -> Floats:
    """Shape (episodes, designs). `weights` is terms x contexts, perhaps for each episode."""
    fit = posterior.fit
    logs = (_terms(posterior) @ (weights @ _contexts(posterior, spent)))[..., 0]
    logs[posterior.of_leaders] = -1e30
    wanted = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -200))
    # A paired leader gains nothing from a row that no rival has.
    balance = _LEADER_BALANCE * (1 - fit.slope)
    wanted[posterior.of_leaders] = 1.000001 * (wanted**2).sum(axis=1) ** balance
    floors = _insurance(posterior)
    rest = np.maximum(1 - floors.sum(axis=1, keepdims=True), _LEAST_CONTESTED)
    wanted *= rest / wanted.sum(axis=1, keepdims=True)
    return np.where(fit.noise_var[:, None] > 0, np.maximum(wanted, floors), 1)


def _terms(posterior: Posterior) -> Floats:
    fit, evidence, verdicts = posterior.fit, posterior.evidence, posterior.verdicts
    typical = fit.noise_var[:, None] + 1e-300
    noise = np.maximum(evidence.errors**2 * fit.counts, typical)
    squared_gaps = np.maximum(evidence.gaps + posterior.delta, 0) ** 2
    terms = Terms(
        rank=np.log(np.exp(evidence.own[..., OWN.rank]) + 1.7),
        top=np.exp(-evidence.own[..., OWN.rank]),
        z=np.log1p(0.28 * fit.counts * squared_gaps / (noise + 0.08 * squared_gaps)),
        runs=evidence.own[..., OWN.runs],
        noise=np.log(noise / typical),
        upset=np.maximum(verdicts.upset, -30),
        gain=np.maximum(verdicts.gain, -30),
    )
    return np.stack(terms, axis=2)


def _contexts(posterior: Posterior, spent: float) -> Floats:
    fit, ones = posterior.fit, np.ones(len(posterior.leaders))
    shared = posterior.evidence.shared
    depth = np.minimum(np.log(fit.counts.mean(axis=1)), 5.5) / 2 - 1.25
    contexts = Contexts(
        always=ones,
        spent=(2 * max(spent, _LEAST_SPENT) ** 1.5 - 1) * ones,
        pairing=2 * fit.slope - 1,
        depth=depth,
        crowd=np.minimum(shared[:, SHARED.contenders], 6) / 2 - 1.25,
        ties=2 * shared[:, len(SHARED) + OWN.tied_share] - 0.3,
        flat=np.clip(shared[:, SHARED.within_a_half] / 2 - 1, 0, 1) * np.clip(depth + 0.25, 0, 1.5),
    )
    return np.stack(contexts, axis=1)[..., None]


def _insurance(posterior: Posterior) -> Floats:
    """A rare prize may not have shown yet. That risk falls only as 1/n, so it calls for equal
    shares: among all that are not hopeless once the answer looks clear, and always for a design
    whose runs are steady. Once a prize has shown, its design may still rank low, but has a chance.
    """
    fit, n = posterior.fit, posterior.fit.counts.shape[1]
    far = 25 * np.maximum(fit.plain_var, fit.noise_var)[:, None] + 1e-300
    near = (1 + posterior.evidence.gaps**2 / far) ** -0.5
    steady = posterior.evidence.own[..., OWN.is_steady] > 0
    of_steady = 1 + 1 / np.maximum(steady.sum(axis=1, keepdims=True), 1)
    of_others = min(_INSURANCE / n, 1) * posterior.confidence()[:, None]
    by_chance = _OF_CHANCE * posterior.chances
    by_chance[posterior.of_leaders] = 0
    return np.maximum(near / n * np.where(steady, of_steady, of_others), by_chance)


@kernel
def top_up(counts: Floats, wanted: Floats, size: int) -> Ints:
    """Requests, with shape (size, episodes). Each goes to the design with the least (count + ½) /
    share. A count more than doubles only if all have, since a share may rest on very few runs."""
    n_episodes, n = counts.shape
    requests = np.empty((size, n_episodes), np.int64)
    heap, keys, added = np.empty(n, np.int64), np.empty(n), np.empty(n)
    for e in range(n_episodes):
        for i in range(n):
            heap[i], keys[i], added[i] = i, (counts[e, i] + 0.5) / wanted[e, i], 0.0
        for place in range(n // 2, -1, -1):
            _sift_down(heap, keys, place)
        for k in range(size):
            i = requests[k, e] = heap[0]
            added[i] += 1
            keys[i] = (counts[e, i] + added[i] + 0.5) / wanted[e, i]
            if added[i] >= counts[e, i]:
                keys[i] = 1e200 * (counts[e, i] + added[i])
            _sift_down(heap, keys, 0)
    return requests


@inlined
def _sift_down(heap: Ints, keys: Floats, place: int) -> None:
    """Not `heapq`, which numba takes many seconds to compile."""
    moving = heap[place]
    while 2 * place + 1 < heap.size:
        child = 2 * place + 1
        if child + 1 < heap.size and keys[heap[child + 1]] < keys[heap[child]]:
            child += 1
        if keys[heap[child]] >= keys[moving]:
            break
        heap[place], place = heap[child], child
    heap[place] = moving
