import numpy as np
import pytest

from rs_agents import select_best


def test_the_confidence_is_calibrated_when_means_are_close():
    rng, outcomes = np.random.default_rng(0), []
    for seed in range(300):
        means = rng.normal(0, np.exp(rng.uniform(np.log(0.03), np.log(0.3))), 10)
        choice = select_best(
            lambda designs, seeds: rng.normal(designs),
            means,
            200,
            agent="halving",
            seed=seed,
            batched=True,
        )
        outcomes.append((choice.confidence, choice.best == means.max()))
    confidence, pcs = np.mean(outcomes, axis=0)
    assert confidence == pytest.approx(pcs, abs=3 * 0.5 / 300**0.5)
