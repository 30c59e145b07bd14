"""Random draws that depend only on (seed, episode, alternative, sample number).

Each episode has a 64-bit key, and a draw is the SplitMix64 generator's output at a position of the
key's stream. So all agents meet the same noise, in any order of sampling and in any batch.
"""

import math
from enum import IntEnum

import numpy as np

from rs_gym._support.arrays import Floats, Ints, Keys
from rs_gym._support.compiling import inlined, kernel
from rs_gym._support.vectormath import log

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_NOISE = 0

# Environments and training number a seed's episodes from 0, so they never reach an evaluation's.
FIRST_TEST_EPISODE = 2**62
# Between the seeds of a learner's copies. SB3's own seeds are below it, so no two runs share one.
SEED_STRIDE = 2**32


class Purpose(IntEnum):
    """Separate parts of an episode's stream. The sample noise has part 0."""

    TRUE_MEAN = 1
    SHUFFLE = 2
    TIE_BREAK = 3
    REPLICATION = 4


@inlined
def _mix(x: np.uint64) -> np.uint64:
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@inlined
def _bits(key: np.uint64, purpose: int, alternative: int, number: int | np.int64) -> np.uint64:
    # The fields hold MAX_ALTERNATIVES and MAX_BUDGET.
    return _mix(key + _GOLDEN * np.uint64((purpose << 60) + (alternative << 36) + number))


@inlined
def _uniform(bits: np.uint64) -> float:
    return np.int64(bits >> np.uint64(11)) * 2.0**-53


@inlined
def _normal(bits: np.uint64) -> float:
    """Box–Muller, with 40 bits for the radius and 24 for the angle."""
    radius = math.sqrt(-2 * log((np.int64(bits >> np.uint64(24)) + 0.5) * 2.0**-40))
    angle = math.pi * ((np.int32(bits & np.uint64(0xFFFFFF)) + 0.5) * 2.0**-24 - 0.5)
    q = angle * angle
    high = 1 / 362880 - q * (1 / 39916800 - q * (1 / 6227020800))
    return radius * angle * (1 - q * (1 / 6 - q * (1 / 120 - q * (1 / 5040 - q * high))))


def numbers_for_testing(episodes: range) -> range:
    """The episode numbers that an evaluation plays as these."""
    return range(FIRST_TEST_EPISODE + episodes.start, FIRST_TEST_EPISODE + episodes.stop)


@kernel
def episode_keys(seeds: Keys, episodes: Ints) -> Keys:
    keys = np.empty_like(seeds)
    for e in range(seeds.size):
        keys[e] = _bits(_mix(seeds[e] + _GOLDEN), 0, 0, episodes[e])
    return keys


@kernel
def uniforms(keys: Keys, purpose: int, n_alternatives: int) -> Floats:
    """One draw from [0, 1) for each (episode, alternative)."""
    draws = np.empty((keys.size, n_alternatives))
    for e in range(keys.size):
        for i in range(n_alternatives):
            draws[e, i] = _uniform(_bits(keys[e], purpose, i, 0))
    return draws


@kernel
def standard_means(keys: Keys, n_alternatives: int) -> Floats:
    """One standard normal draw for each (episode, alternative)."""
    draws = np.empty((keys.size, n_alternatives))
    for e in range(keys.size):
        for i in range(n_alternatives):
            draws[e, i] = _normal(_bits(keys[e], Purpose.TRUE_MEAN.value, i, 0))
    return draws


@kernel
def normal_samples(keys: Keys, cells: Floats, alternatives: Ints, samples: Floats) -> None:
    """Fill `samples`. `cells` holds (taken, mean, standard deviation) by episode, alternative."""
    scratch = np.empty((2, keys.size))
    bits, sd = scratch[0].view(np.uint64), scratch[1]
    for k in range(alternatives.shape[0]):
        # Two loops, because the first one's scattered reads would keep the second scalar.
        for e in range(keys.size):
            i = max(alternatives[k, e], 0)
            taken, samples[k, e], sd[e] = cells[e, i, 0], cells[e, i, 1], cells[e, i, 2]
            cells[e, i, 0] = taken + (alternatives[k, e] >= 0)
            bits[e] = _bits(keys[e], _NOISE, i, np.int64(taken))
        for e in range(keys.size):
            samples[k, e] += sd[e] * _normal(bits[e])


@inlined
def _log_gamma_draw(shape: float, key: np.uint64, alternative: int, number: int) -> float:
    """By Marsaglia and Tsang's rejection, for shape + 1, and then scaled down to `shape`."""
    bits, d = _bits(key, Purpose.TRUE_MEAN.value, alternative, number), shape + 2 / 3
    while True:
        z, bits = _normal(bits), _mix(bits + _GOLDEN)
        level, bits = math.log1p(-_uniform(bits)), _mix(bits + _GOLDEN)
        v = (1 + z / math.sqrt(9 * d)) ** 3
        if v > 0 and level < z * z / 2 + d * (1 - v + math.log(v)):
            return math.log(d * v) + math.log1p(-_uniform(bits)) / shape


@kernel
def beta_means(keys: Keys, a: Floats, b: Floats) -> Floats:
    """One draw from Beta(a, b) for each (episode, alternative), which is the arrays' shape."""
    draws = np.empty(a.shape)
    for e in range(keys.size):
        for i in range(a.shape[1]):
            odds = _log_gamma_draw(b[e, i], keys[e], i, 1) - _log_gamma_draw(a[e, i], keys[e], i, 0)
            draws[e, i] = 1 / (1 + math.exp(odds))
    return draws


@kernel
def bernoulli_samples(
    keys: Keys, cells: Floats, alternatives: Ints, lower: float, samples: Floats
) -> None:
    """As `normal_samples`, with outcomes `lower` and `lower + 1`."""
    for k in range(alternatives.shape[0]):
        for e in range(keys.size):
            i = max(alternatives[k, e], 0)
            draw = _uniform(_bits(keys[e], _NOISE, i, np.int64(cells[e, i, 0])))
            cells[e, i, 0] += alternatives[k, e] >= 0
            samples[k, e] = lower + (draw < cells[e, i, 1] - lower)


@kernel
def table_samples(
    keys: Keys, taken: Floats, labels: Ints, table: Floats, alternatives: Ints
) -> Floats:
    """The next samples from a table, whose row depends on the sample number alone."""
    samples = np.zeros(alternatives.shape)
    for k in range(alternatives.shape[0]):
        for e in range(keys.size):
            i = alternatives[k, e]
            if i < 0:
                continue
            bits = _bits(keys[e], Purpose.REPLICATION.value, 0, np.int64(taken[e, i]))
            taken[e, i] += 1
            samples[k, e] = np.nan
            while np.isnan(samples[k, e]):  # a missing replication: draw another row
                samples[k, e] = table[int(_uniform(bits) * len(table)), labels[e, i]]
                bits = _mix(bits + _GOLDEN)
    return samples


@kernel
def simulator_seeds(key: np.uint64, numbers: Ints) -> Ints:
    """The seed of each replication number. They fit a signed 32-bit integer."""
    first = np.int64(_bits(key, Purpose.REPLICATION.value, 0, 0) >> np.uint64(33))
    return (first + numbers * 0x4F1BBCDD) & 0x7FFFFFFF  # an odd stride never repeats a seed


def scrambled(seed: int) -> int:
    """A permutation of the 31-bit seeds. Simple generators would carry the even spacing of
    `simulator_seeds` over to their first draws, and so tie the designs together."""
    for factor in (0x7FEB352D, 0x046CA68B):
        seed = (seed ^ seed >> 15) * factor & 0x7FFFFFFF
    return seed ^ seed >> 16
