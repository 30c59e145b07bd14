"""What the network learns from: the evidence met in races, beside the truth.

A state keeps one rival from each band of ranks, to stand for its band, and the best design.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from rs_agents.alpharank.network import Weights
from rs_agents.study.belief import StudyBelief
from rs_agents.study.model.evidence import OWN
from rs_agents.study.model.posterior import Posterior
from rs_gym.episodes import Episodes
from rs_train.race.playing import Draw, race
from rs_train.race.studies import log_uniform

_BANDS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 24, 35, 55, 100, 200, 500, 10**9])
_EPISODES = 4  # of each study


class Examples(NamedTuple):
    """A row for each state.

    Attributes:
        own: The features of each band's rival, and last those of the best design.
        band_sizes: 0 where the study has too few designs.
        best_band: −1 where the leader is right.
        leads, misses: Each rival's true lead, and the error of its gap, in standard errors.
    """

    own: Any
    shared: Any
    band_sizes: Any
    best_band: Any
    leads: Any
    misses: Any


def joined(parts: list[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def collect(weights: Weights, draw: Draw, n_studies: int, seed: list[int]) -> Examples:
    """Other allocations are mixed in, since the model also judges tables and other agents' runs."""
    rng, parts = np.random.default_rng(seed), []
    for _ in range(n_studies):
        scenario = draw(rng)
        allocation = weights["allocation"] * rng.choice([0, 0.5, 1, 1.5], p=[0.15, 0.1, 0.65, 0.1])
        is_paired, has_delta = rng.random() > 0.08, rng.random() < 0.25
        played = {**weights, "allocation": allocation}
        for episodes in race(scenario, played, int(rng.integers(2**62)), np.arange(_EPISODES)):
            belief, means = episodes.belief, episodes.instances.true_means
            assert isinstance(belief, StudyBelief)
            belief.log.paired = range(2**31 if is_paired else 0)
            spread = np.subtract(*np.quantile(means[0], [1, 0.5]))
            delta = has_delta * spread * log_uniform(rng, 0.02, 1)
            if rng.random() < 0.6 or not belief.remaining[0]:
                posterior = Posterior(belief.fit, delta)
                if rng.random() < 0.15:  # another agent may select the runner-up
                    ranks = posterior.evidence.own[..., OWN.rank]
                    posterior = Posterior(belief.fit, delta, np.argsort(ranks, axis=1)[:, 1])
                parts.append(_examples(rng, episodes, posterior))
    return joined(parts)


def _examples(rng: Generator, episodes: Episodes, posterior: Posterior) -> Examples:
    evidence, means = posterior.evidence, episodes.instances.true_means
    ranking = np.argsort(evidence.own[..., OWN.rank], axis=1, kind="stable")
    edges = np.minimum(_BANDS, means.shape[1])
    sizes = np.broadcast_to(np.diff(edges), (len(means), len(edges) - 1))
    ranks = np.minimum(edges[:-1] + rng.random(sizes.shape) * sizes, means.shape[1] - 1)
    rivals, best = np.take_along_axis(ranking, ranks.astype(int), axis=1), means.argmax(axis=1)
    leads = means - means[posterior.of_leaders][:, None]
    best_band = np.searchsorted(_BANDS, (ranking == best[:, None]).argmax(axis=1), "right") - 1
    errors = evidence.errors + 1e-100
    examples = Examples(
        np.take_along_axis(evidence.own, np.c_[rivals, best][..., None], 1).astype(np.float16),
        evidence.shared,
        sizes.astype(np.float32),
        np.where(leads.max(axis=1) > posterior.delta, best_band, -1),
        *(
            np.take_along_axis(np.clip(x / errors, 0, 1e3), rivals, 1).astype(np.float32)
            for x in (leads - posterior.delta, np.abs(leads + evidence.gaps))
        ),
    )
    return Examples(*(part[posterior.fit.noise_var > 0] for part in examples))
