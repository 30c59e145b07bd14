"""Made-up studies, as varied as real ones: the prior that the model of a user's runs learns.

A study is a table of rows x designs, in which larger is better. The truth is its column means.
"""

import numpy as np
from numpy.random import Generator

from rs_gym._support import Floats


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def draw_study(rng: Generator, n_rows: int, n_designs: int) -> Floats:
    places = rng.uniform(-1, 1, (n_designs, rng.integers(1, 5)))
    draw = (_latent, _capacities, _families)[rng.choice(3, p=[0.69, 0.24, 0.07])]
    table = _with_accidents(rng, draw(rng, n_rows, places))
    return rng.permuted(table, axis=0) if rng.random() < 0.15 else table


def _shortfalls(rng: Generator, places: Floats) -> Floats:
    """How far each design is behind the best, with a mean of about 1."""
    n = len(places)
    behind: Floats
    match rng.choice(7, p=[0.3, 0.2, 0.17, 0.08, 0.08, 0.1, 0.07]):
        case 0:  # a smooth bowl, as in a grid of settings
            offsets = (places - rng.uniform(-0.8, 0.8, places.shape[1])) * rng.lognormal(0, 0.5)
            steeper = np.where(offsets > 0, log_uniform(rng, 1, 5), 1)
            behind = (np.abs(offsets * steeper) ** rng.uniform(1.3, 2.5)).sum(axis=1)
        case 1:
            behind = rng.standard_normal(n)
        case 2:  # many good ones, and a long tail of poor ones
            behind = rng.lognormal(0, rng.uniform(0.3, 1.5), n)
        case 3:
            behind = np.arange(n) ** rng.uniform(0.6, 1.6)
        case 4:  # a few good ones among equals
            behind = (np.arange(n) >= rng.geometric(0.7)) + rng.choice([0, 0.2]) * rng.random(n)
        case 5:
            behind = rng.standard_t(3, n)
        case _:
            behind = rng.standard_normal(4)[rng.integers(4, size=n)] + rng.normal(0, 0.15, n)
    behind = behind - behind.min()
    return np.asarray(behind / (behind.mean() + 1e-12))


def _unshared_noise(rng: Generator, n_rows: int, places: Floats) -> Floats:
    """Of variance 1. Designs that are close, or of one family, have some of it in common."""
    n, own = len(places), rng.choice([1, rng.random(), log_uniform(rng, 0.003, 0.3)])
    if rng.random() < 0.55:
        waves = rng.normal(0, log_uniform(rng, 0.4, 4), (places.shape[1], 8))
        loadings = np.sqrt(2 / 8) * np.cos(places @ waves + rng.uniform(0, 2 * np.pi, 8))
    else:
        families = int(log_uniform(rng, 2, 8))
        loadings = np.eye(families)[((places[:, 0] + 1) / 2 * families).astype(int)]
    common = rng.standard_normal((n_rows, loadings.shape[1])) @ loadings.T
    return np.asarray(np.sqrt(1 - own) * common + np.sqrt(own) * rng.standard_normal((n_rows, n)))


def _latent(rng: Generator, n_rows: int, places: Floats) -> Floats:
    """Normal scores, seen through a link that makes them skewed, discrete or bounded."""
    behind = _shortfalls(rng, places)
    noise: Floats
    if rng.random() < 0.25:
        unshared, noise = 1.0, rng.standard_normal((n_rows, len(places)))
    else:
        unshared, noise = min(log_uniform(rng, 0.005, 2), 1), _unshared_noise(rng, n_rows, places)
    shared = np.sqrt(1 - unshared) * rng.standard_normal((n_rows, 1))
    gaps = behind * log_uniform(rng, 0.1, 8) * unshared**0.35
    if rng.random() < 0.5:  # unequal noise, which mostly grows away from the best
        noise *= (0.5 + behind) ** rng.uniform(-0.2, 0.8) * rng.lognormal(
            0, rng.uniform(0, 0.5), len(places)
        )
    if rng.random() < 0.3:  # designs feel the shared luck more or less
        shared = shared * np.exp(log_uniform(rng, 0.03, 0.5) * places[:, -1])
    differences = np.sqrt(unshared) * noise - gaps
    if rng.random() < 0.25:  # designs differ much on some rows, and hardly on the others
        differences *= rng.lognormal(0, rng.uniform(0.3, 1.2), (n_rows, 1))
    scores = shared + differences
    match rng.choice(6, p=[0.42, 0.2, 0.07, 0.17, 0.07, 0.07]):
        case 0:
            return np.asarray(scores)
        case 1:  # a skewed cost
            return -np.exp(np.minimum(-rng.uniform(0.2, 1.2) * scores, 30))
        case 2:
            return np.exp(np.minimum(rng.uniform(0.2, 1.0) * scores, 30))
        case 3:  # right or wrong, or a rare event
            return np.asarray(scores > rng.normal(-0.5, 1.1), float)
        case 4:  # a cost that is often 0
            return np.minimum(scores + rng.normal(0.3, 0.8), 0)
        case _:
            return np.round(scores * log_uniform(rng, 0.5, 4))


def _families(rng: Generator, n_rows: int, places: Floats) -> Floats:
    """Kinds of design that use their seeds differently, so that runs pair only within a kind."""
    n = len(places)
    luck = rng.standard_normal((n_rows, kinds := rng.integers(2, 5)))[
        :, rng.integers(kinds, size=n)
    ]
    noise = log_uniform(rng, 0.02, 0.6) * rng.standard_normal((n_rows, n))
    return np.asarray(luck + noise - log_uniform(rng, 0.05, 2) * _shortfalls(rng, places))


def _capacities(rng: Generator, n_rows: int, places: Floats) -> Floats:
    """Capacities are paid for, and earn by as much demand as they meet."""
    kinds, periods = places.shape[1], rng.integers(1, 4)
    demand = rng.lognormal(0, rng.uniform(0.15, 0.7), (periods, n_rows, 1, kinds))
    capacity = np.exp(log_uniform(rng, 0.3, 1.5) * places + rng.normal(0, 0.2, kinds))
    if rng.random() < 0.5:
        units = log_uniform(rng, 3, 30)
        demand, capacity = np.round(demand * units), np.round(capacity * units)
    met = np.minimum(demand, capacity).mean(axis=0)
    price = rng.uniform(0.05, 0.7, kinds) * (rng.random() < 0.75)  # if free, more is never worse
    match rng.choice(3, p=[0.45, 0.2, 0.35]):
        case 1:  # all or nothing
            met = (demand <= capacity).all(axis=3, keepdims=True).mean(axis=0) * demand.mean() * 4
        case 2:  # congestion, which grows steeply with the load
            load = np.minimum(demand / np.maximum(capacity, 0.2 * capacity.mean()), 5)
            met = -(load ** rng.uniform(1.5, 5)).mean(axis=0) * demand.mean() / 10
    margin = met - capacity * price
    other = rng.choice([0, 1]) * log_uniform(rng, 0.1, 10) * rng.standard_normal((n_rows, 1))
    return np.asarray(margin @ rng.lognormal(0, 0.4, kinds) + other * demand.std())


def _with_accidents(rng: Generator, table: Floats) -> Floats:
    n_rows, n = table.shape
    deviation = np.median(table[:, :16].std(axis=0))
    if rng.random() < 0.15:  # some designs now and then diverge
        wild = np.flatnonzero(rng.random(n) < rng.uniform(0, 0.2) + 0.5 / n)
        hit = rng.random((n_rows, wild.size)) < log_uniform(rng, 0.02, 1)
        size = deviation * log_uniform(rng, 3, 1000)
        table[:, wild] -= hit * size * rng.lognormal(0, 1, hit.shape)
    if rng.random() < 0.05:  # infeasible designs get a fixed penalty
        penalty = np.median(table[:, :16]) - deviation * log_uniform(rng, 2, 10_000)
        table[:, 1:][:, rng.random(n - 1) < rng.uniform(0.05, 0.4)] = penalty
    if rng.random() < 0.06:  # one earns its mean by a rare prize, or risks a rare disaster
        one, chance = rng.integers(n), log_uniform(rng, 0.015, 0.2)
        stake = rng.choice([-1, 1]) * deviation * log_uniform(rng, 0.3, 4)
        table[:, one] *= rng.random() < 0.7
        rival = table.mean(axis=0).max() - table[:, one].mean() + rng.normal(0, 0.5) * stake
        table[:, one] += rival + stake * ((rng.random(n_rows) < chance) / chance - 1)
    if rng.random() < 0.04:  # settings that make no difference
        table = table[:, rng.integers(max(n // 2, 2), size=n)]
    return table
